package dev.baton.integration.torture;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;

/** Faults of one server at a time. They overlap with the clients' faults. */
final class ServerFaults extends Faults {
    private static final String KILL_LEADER = "leader kills";
    private static final String KILL_FOLLOWER = "follower kills";
    private static final String STOP_LEADER = "leader stops";
    private static final String STOP_FOLLOWER = "follower stops";
    private static final String CUT_FOLLOWER = "followers cut off with clients";
    private static final String ROLL = "rolling restarts";

    static final List<String> KINDS =
            List.of(KILL_LEADER, KILL_FOLLOWER, STOP_LEADER, STOP_FOLLOWER, CUT_FOLLOWER, ROLL);

    private final Ensemble ensemble;

    ServerFaults(Ensemble ensemble, Random random, Journal journal) {
        super(KINDS, random, journal);
        this.ensemble = ensemble;
    }

    @Override
    Optional<String> inject(String kind) throws Exception {
        int leader = ensemble.awaitWhole();
        int follower = (leader + random.nextInt(1, Ensemble.SIZE)) % Ensemble.SIZE;
        if (!ensemble.hasClients(follower)) {
            follower = otherThan(leader, follower);
        }
        int target = kind.equals(KILL_LEADER) || kind.equals(STOP_LEADER) ? leader : follower;
        switch (kind) {
            case KILL_LEADER, KILL_FOLLOWER -> {
                ensemble.process(target).kill();
                sleep(0, 3000);
            }
            case STOP_LEADER, STOP_FOLLOWER -> {
                ensemble.process(target).pause();
                outage();
                ensemble.process(target).resume();
            }
            case CUT_FOLLOWER -> {
                if (!ensemble.hasClients(target)) {
                    return Optional.empty();
                }
                ensemble.waysOut(target).forEach(Relay::blackhole);
                sleep(3000, 9000);
                ensemble.waysOut(target).forEach(Relay::heal);
            }
            case ROLL -> {
                for (int server = 0; server < Ensemble.SIZE; server++) {
                    ensemble.process(server).kill();
                    ensemble.awaitWhole();
                }
                return Optional.of("all servers");
            }
            default -> throw new IllegalArgumentException(kind);
        }
        ensemble.awaitWhole();
        return Optional.of("server-" + target);
    }

    private static int otherThan(int one, int another) {
        return IntStream.range(0, Ensemble.SIZE)
                .filter(server -> server != one && server != another)
                .findFirst()
                .orElseThrow();
    }
}
