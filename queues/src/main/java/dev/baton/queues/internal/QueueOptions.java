package dev.baton.queues.internal;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What one builder was told.
 *
 * @param path the queue's path or name, for messages and meters
 * @param chosen those of the stored settings that were set
 * @param acceptsStored whether a stored setting that can be changed wins over the chosen one
 */
public record QueueOptions(
        String path,
        SettingValues chosen,
        @Nullable Duration handlingLimit,
        boolean mustExist,
        boolean acceptsStored) {}
