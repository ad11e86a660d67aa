package dev.baton.integration.torture;

import dev.baton.session.SessionManager;
import java.io.IOException;
import java.util.List;

/**
 * A client on the jars of the last release, which shares every recipe that the release had. It takes no orders: it works
 * until it is killed, and the checks judge its history with the others'.
 */
final class ReleasedMember {
    static final String NAME = "released";

    private ReleasedMember() {}

    /** Takes the arguments of {@link Context#open}. */
    public static void main(String[] args) throws IOException {
        Context context = Context.open(args);
        String jar = SessionManager.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .getPath();
        if (!jar.endsWith("/released/baton-session.jar")) {
            context.journal().problem("It runs on " + jar + ", not on the release");
        }
        LockWork locks = new LockWork(context);
        List<Work> works = List.of(
                locks::mutex,
                locks::counter,
                locks::readWrite,
                locks::semaphore,
                locks::turn,
                new ElectionWork(context),
                new QueueWork(context, QueueWork.PLAIN),
                new QueueWork(context, QueueWork.ORDERED),
                new RouteWork(context));
        for (Work work : works) {
            new Thread(() -> {
                        while (true) {
                            context.attempt(work);
                        }
                    })
                    .start();
        }
        // The input ends when the run does, even if it was killed.
        System.in.readAllBytes();
        Runtime.getRuntime().halt(0);
    }
}
