package dev.baton.integration.torture;

/** One thread's use of a recipe, in a client's process. */
interface Work {
    /** Does one operation, and says whether it got through. It may throw the errors that a fault explains. */
    boolean step() throws Exception;

    /** Called once, after the last step. */
    default void finish() {}
}
