package dev.baton.spring;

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
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;

/** Stands in the application's elections, from after its other components start until before they stop. */
final class Candidacies implements Elections, SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(Candidacies.class);

    private final SessionManager session;
    private final BatonProperties.Election options;
    private final Map<String, LeaderOnlyInterceptor> interceptors;
    private final ApplicationEventPublisher events;
    private volatile Map<String, Election> joined = Map.of();
    private volatile boolean running;

    Candidacies(
            SessionManager session,
            BatonProperties.Election options,
            LeaderOnlyPostProcessor postProcessor,
            ApplicationEventPublisher events) {
        this.session = session;
        this.options = options;
        this.interceptors = postProcessor.attend(options.names());
        this.events = events;
    }

    @Override
    public void start() {
        if (options.enabled()) {
            // All are checked before any joins, so that a bad name leaves nothing standing.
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

    private Election.Builder candidate(String name, LeaderOnlyInterceptor interceptor) {
        String base = PropertyChecks.path("baton.election.base-path", options.basePath());
        Election.Builder builder = Election.builder(session, Paths.child(base, name));
        PropertyChecks.apply(
                "baton.election.candidate-id", PropertyChecks.stripped(options.candidateId()), builder::candidateId);
        PropertyChecks.apply("baton.election.takeover-delay", options.takeoverDelay(), builder::takeoverDelay);
        PropertyChecks.apply("baton.election.rejoin-delay", options.rejoinDelay(), builder::rejoinDelay);
        PropertyChecks.apply("baton.election.step-down-timeout", options.stepDownTimeout(), builder::stepDownTimeout);
        return builder.listener(new Announcer(name, interceptor, events));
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

    Map<String, Election> joined() {
        return joined;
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
