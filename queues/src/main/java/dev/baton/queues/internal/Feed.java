package dev.baton.queues.internal;

import java.util.List;

/** Claims items from the store for one {@link Intake}. Called on the loop. */
public interface Feed {
    /** {@link Intake#wanted} may have changed. Called often. */
    void demandChanged();

    /** Gives back jobs that were never started, with no attempt counted. They are all the jobs that were waiting. */
    void release(List<Job> jobs);

    /** No job is running any more. The feed stores what it owes and then calls {@link Intake#stopped}. */
    void close();
}
