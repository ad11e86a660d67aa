package dev.baton.spring.internal.election;

import dev.baton.election.CandidateState;
import dev.baton.election.Election;
import dev.baton.election.ElectionListener;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Paths;
import dev.baton.spring.ElectedEvent;
import dev.baton.spring.Elections;
import dev.baton.spring.RevokedEvent;
import dev.baton.spring.internal.config.BatonProperties;
import dev.baton.spring.internal.config.PropertyChecks;
import dev.baton.spring.internal.health.HealthPart;
import dev.baton.spring.internal.health.HealthReport;
import dev.baton.spring.internal.methods.AnnotatedMethod;
import dev.baton.spring.internal.methods.Attributes;
import dev.baton.spring.internal.methods.Interceptors;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;

/** Stands in the application's elections, from after its other components start until before they stop. */
final class Candidacies implements Elections, Interceptors, SmartLifecycle, HealthPart {
    private static final Logger LOG = LoggerFactory.getLogger(Candidacies.class);

    private final SessionManager session;
    private final BatonProperties.Election options;
    private final ApplicationContext context;
    private final Map<String, LeaderOnlyInterceptor> interceptors = new ConcurrentSkipListMap<>();
    private volatile Map<String, Election> joined = Map.of();
    private volatile boolean started;
    private volatile boolean running;

    Candidacies(SessionManager session, BatonProperties.Election options, ApplicationContext context) {
        this.session = session;
        this.options = options;
        this.context = context;
        for (String written : options.names()) {
            String name = PropertyChecks.named("baton.election.names", () -> PropertyChecks.nodeName(written.strip()));
            interceptors.put(name, new LeaderOnlyInterceptor(name));
        }
    }

    @Override
    public MethodInterceptor interceptorFor(AnnotatedMethod method) {
        String name = new Attributes(method, context.getEnvironment()).nodeName("value");
        if (started && !interceptors.containsKey(name)) {
            throw method.refusal("the election " + Text.quote(name)
                    + " was not known at start-up, so nobody stands in it; add it to baton.election.names");
        }
        return interceptors.computeIfAbsent(name, LeaderOnlyInterceptor::new);
    }

    @Override
    public void start() {
        started = true;
        if (options.enabled()) {
            // All are checked before any joins, so that a bad name leaves nothing standing.
            options.leaderLatches().keySet().forEach(this::checkElectionOfLatch);
            Map<String, Election.Builder> checked = new TreeMap<>();
            interceptors.forEach((name, interceptor) -> checked.put(name, candidate(name, interceptor)));
            interceptors.values().forEach(LeaderOnlyInterceptor::open);
            Map<String, Election> standing = new TreeMap<>();
            // Under the lock, so that a listener of the first event already finds its election here.
            synchronized (this) {
                checked.forEach((name, candidate) -> standing.put(name, candidate.join()));
                joined = Collections.unmodifiableMap(standing);
            }
        } else if (!interceptors.isEmpty()) {
            LOG.info("Not standing in {}, since baton.election.enabled is false", interceptors.keySet());
        }
        running = true;
    }

    /** A mistyped name would leave the election without its latch, and the fleet with two leaders. */
    private void checkElectionOfLatch(String name) {
        if (!interceptors.containsKey(name)) {
            throw new InvalidInputException("baton.election.leader-latches names " + Text.quote(name)
                    + ", which is not among the elections " + interceptors.keySet());
        }
    }

    private Election.Builder candidate(String name, LeaderOnlyInterceptor interceptor) {
        String base = PropertyChecks.path("baton.election.base-path", options.basePath());
        Election.Builder builder = Election.builder(session, Paths.child(base, name));
        PropertyChecks.apply(
                "baton.election.candidate-id", PropertyChecks.stripped(options.candidateId()), builder::candidateId);
        PropertyChecks.apply("baton.election.takeover-delay", options.takeoverDelay(), builder::takeoverDelay);
        PropertyChecks.apply("baton.election.rejoin-delay", options.rejoinDelay(), builder::rejoinDelay);
        PropertyChecks.apply("baton.election.step-down-timeout", options.stepDownTimeout(), builder::stepDownTimeout);
        String latch = options.leaderLatches().get(name);
        if (latch != null) {
            String property = "baton.election.leader-latches." + name;
            PropertyChecks.apply(property, PropertyChecks.path(property, latch), builder::besideLeaderLatch);
        }
        return builder.listener(new Announcer(name, interceptor, context));
    }

    /** Runs in progress keep a valid term while they finish. Only those that outstay the grace are interrupted. */
    @Override
    public void stop() {
        running = false;
        CompletableFuture<Void> finished = Futures.allOf(
                interceptors.values().stream().map(LeaderOnlyInterceptor::close).toList());
        if (!Deadline.after(options.shutdownGrace()).awaitUninterruptibly(finished)) {
            LOG.warn("Interrupting the @LeaderOnly methods that outlasted baton.election.shutdown-grace");
        }
        // All begin to step down before any is waited for.
        joined.values().forEach(Election::closeAsync);
        joined.values().forEach(Election::close);
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public Optional<Grant> leadership(String election) {
        return find(election).flatMap(Election::leadership);
    }

    @Override
    public void resign(String election) {
        find(election).ifPresent(Election::resign);
    }

    @Override
    public void addTo(HealthReport report) {
        joined.forEach((name, election) -> {
            CandidateState state = election.state();
            report.add("elections", name, Text.tag(state), state != CandidateState.FAILED);
        });
    }

    private synchronized Optional<Election> find(String election) {
        String name = election.strip();
        if (!interceptors.containsKey(name)) {
            throw new InvalidInputException("There is no election " + Text.quote(name) + " among "
                    + interceptors.keySet() + "; add it to baton.election.names");
        }
        return Optional.ofNullable(joined.get(name));
    }

    private record Announcer(String name, LeaderOnlyInterceptor interceptor, ApplicationEventPublisher events)
            implements ElectionListener {
        @Override
        public void elected(Grant term) {
            LOG.info("Master of {}, with token {}", name, term.token());
            events.publishEvent(new ElectedEvent(name, term));
            interceptor.termBegan(term);
        }

        /** The election holds back a successor, and this candidate, for as long as this takes. */
        @Override
        public void revoked(EndReason reason) {
            CompletableFuture<Void> callsEnded = interceptor.termEnded();
            LOG.info("No longer master of {}: {}", name, Text.tag(reason));
            try {
                events.publishEvent(new RevokedEvent(name, reason));
            } finally {
                callsEnded.join();
            }
        }
    }
}
