package dev.baton.redis;

import dev.baton.queues.internal.Host;
import java.time.Duration;

/** What the queues of one store share. */
record Backend(Host host, Gateway gateway, Bell bell, Duration claimTimeout) {}
