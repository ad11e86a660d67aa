package dev.baton.integration.simulation;

import dev.baton.election.CandidateState;
import dev.baton.election.Election;
import dev.baton.election.ElectionListener;
import dev.baton.election.ElectionObserver;
import dev.baton.election.Master;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Candidates who lead, write, resign, leave and come back, all under one id, and observers who follow them. */
final class ElectionWorkload implements Workload {
    private static final String PATH = "/elections/billing";
    private static final String LATCH = "/latches/billing";

    private final Stage stage;
    private final World world;
    private final long takeoverDelay;

    /** As in a roll-out, most candidates of such a run stand in a latch as well, and the others do not. */
    private final boolean besideLatch;

    private final SuccessionChecker succession;
    private final List<Runner> runners = new ArrayList<>();
    private final Map<Client, ElectionObserver> observers = new LinkedHashMap<>();
    private boolean stopped;

    ElectionWorkload(Stage stage) {
        this.stage = stage;
        this.world = stage.world;
        this.takeoverDelay = world.pick(List.of(0L, 100 * World.MILLISECOND, World.SECOND));
        this.besideLatch = takeoverDelay == 100 * World.MILLISECOND;
        this.succession = new SuccessionChecker(world, PATH, takeoverDelay);
        stage.ensemble.onCommit(succession::committed);
        FencedCounter.create(stage, PATH);
    }

    @Override
    public void start(Client client) {
        for (int i = world.between(1, stage.plan.scenario().usersPerClient()); i > 0; i--) {
            Runner runner = new Runner(client);
            runners.add(runner);
            runner.join();
        }
        if (world.chance(0.5)) {
            observers.put(client, Election.observe(client, PATH));
        }
    }

    @Override
    public void editByHand() {
        stage.outsider.meddle(besideLatch && world.chance(0.3) ? LATCH : PATH);
    }

    @Override
    public Optional<String> owed() {
        List<Runner> live =
                runners.stream().filter(runner -> runner.client.isUp()).toList();
        Optional<Grant> term = live.stream()
                .flatMap(runner -> runner.election.leadership().stream())
                .findFirst();
        if (term.isEmpty()) {
            return Optional.of("Nobody is master");
        }
        for (Runner runner : live) {
            CandidateState state = runner.election.state();
            if (state != CandidateState.MASTER && state != CandidateState.STANDBY) {
                return Optional.of("A candidate on " + runner.client + " is " + state);
            }
        }
        return observers.entrySet().stream()
                .filter(observer -> observer.getKey().isUp())
                .filter(observer -> observer.getValue()
                                .current()
                                .master()
                                .map(Master::token)
                                .orElse(0L)
                        != term.get().token())
                .findFirst()
                .map(observer -> observer.getKey() + " sees as master: "
                        + observer.getValue().current());
    }

    @Override
    public void stop() {
        stopped = true;
        runners.forEach(runner -> runner.client.host.soon(runner.election::closeAsync));
        observers.forEach((client, observer) -> client.host.soon(observer::close));
    }

    @Override
    public boolean keeps(String path) {
        return path.equals(PATH + "/epoch");
    }

    private final class Runner {
        final Client client;
        Election election;

        Runner(Client client) {
            this.client = client;
        }

        void join() {
            if (stopped || !client.isUp()) {
                return;
            }
            Election.Builder builder = Election.builder(client, PATH);
            if (besideLatch && world.chance(0.8)) {
                builder.besideLeaderLatch(LATCH);
            }
            election = builder.candidateId("same-for-all")
                    .takeoverDelay(Duration.ofNanos(takeoverDelay))
                    .rejoinDelay(Duration.ofNanos(world.chance(0.5) ? 0 : World.SECOND))
                    .listener(new Terms(this))
                    .join();
            if (world.chance(0.4)) {
                inStorm(
                        world.chance(0.3) ? world.upTo(30 * world.latency()) : world.upTo(stage.plan.storm()),
                        () -> client.onDone(
                                election.closeAsync(),
                                gone -> join(),
                                error -> stage.failed("Leaving", error, List.of())));
            }
        }

        void inStorm(long delay, Runnable action) {
            client.host.after(delay, () -> {
                if (!stage.isCalm()) {
                    action.run();
                }
            });
        }
    }

    private final class Terms implements ElectionListener {
        private final Runner runner;
        private final Client client;
        private Tenure tenure;

        Terms(Runner runner) {
            this.runner = runner;
            this.client = runner.client;
        }

        @Override
        public void elected(Grant term) {
            client.requireOffLoop("An election's listener");
            succession.elected(this, term.token());
            tenure = Tenure.of(client, PATH, term.token(), Tenure.Kind.EXCLUSIVE, term);
            stage.grants.begin(tenure);
            FencedCounter counter = new FencedCounter(stage, client, tenure, term, null);
            runner.inStorm(world.chance(0.3) ? 0 : stage.userTime(), () -> counter.raise(() -> {}));
            if (world.chance(0.7)) {
                runner.inStorm(stage.userTime(), runner.election::resign);
            }
        }

        @Override
        public void revoked(EndReason reason) {
            client.requireOffLoop("An election's listener");
            succession.revoked(this);
            stage.grants.ended(tenure, reason);
        }
    }
}
