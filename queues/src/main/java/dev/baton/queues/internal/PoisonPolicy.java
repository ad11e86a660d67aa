package dev.baton.queues.internal;

/**
 * Finds the items that kill their consumers. Each engine counts an item's crashes: how many consumers died while they
 * held it. A crash uses up one attempt. The first proves nothing, since the item was claimed among others. From then on
 * the item is a suspect, and a consumer holds only one suspect at a time, so later crashes do point to it.
 */
public final class PoisonPolicy {
    private PoisonPolicy() {}

    /**
     * Whether an item is to become a dead letter without being started again.
     *
     * @param attemptsUsed with the crashes counted in
     */
    public static boolean isPoison(int crashes, int attemptsUsed, Settings settings) {
        return crashes > 1 && attemptsUsed >= settings.maxAttempts();
    }
}
