package dev.baton.cli;

import dev.baton.election.Election;
import dev.baton.locks.FairLock;
import dev.baton.locks.FairReadWriteLock;
import dev.baton.locks.FairSemaphore;
import dev.baton.locks.Hold;
import dev.baton.queues.Codec;
import dev.baton.queues.PutOptions;
import dev.baton.queues.TurnQueue;
import dev.baton.queues.WorkQueue;
import dev.baton.registry.Endpoint;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.session.SessionManager;
import java.time.Duration;
import java.util.Collections;

/** One of each recipe under a path, as a small shop would have them. */
final class Shop implements AutoCloseable {
    static final String ACCESS_TOKEN = "never-to-be-shown";
    private static final Duration PATIENCE = TestProcess.PATIENCE;

    final SessionManager session;
    final Hold stockHold;

    Shop(String connectString, String root) throws Exception {
        session = SessionManager.builder(connectString).clientName("checkout-1").build();
        FairLock stock = FairLock.of(session, root + "/locks/stock");
        stockHold = stock.acquire(PATIENCE);
        stock.withLabel("checkout-2").acquireAsync();
        OnOneServer.eventually(() -> stock.participants(PATIENCE).size() == 2);
        FairReadWriteLock.of(session, root + "/locks/catalogue")
                .readLock()
                .withLabel("search-1")
                .acquire(PATIENCE);
        FairSemaphore.of(session, root + "/locks/exports", 4)
                .withLabel("reports-1")
                .acquire(PATIENCE);

        TurnQueue deploys = TurnQueue.of(session, root + "/turns/deploy");
        deploys.join("eu-west", PATIENCE);
        deploys.join("us-east", PATIENCE);

        Election master = Election.builder(session, root + "/elections/billing")
                .candidateId("billing-1")
                .data("billing-1:9000")
                .join();
        master.awaitLeadership(PATIENCE);
        Election.builder(session, root + "/elections/billing")
                .candidateId("billing-2")
                .data("billing-2:9000")
                .join();
        OnOneServer.eventually(() -> master.candidates(PATIENCE).size() == 2);

        WorkQueue<String> mail = WorkQueue.builder(session, root + "/queues/mail", Codec.utf8())
                .maxAttempts(1)
                .build();
        mail.put("bounces", PATIENCE);
        mail.poll(PATIENCE).orElseThrow().retry("no such mailbox", PATIENCE);
        mail.putAll(Collections.nCopies(42, "welcome"), PATIENCE);
        mail.put("reminder", PutOptions.ofDelay(Duration.ofHours(1)), PATIENCE);

        RouteRegistry registry = RouteRegistry.of(session, root + "/services");
        ServiceDescriptor orders =
                ServiceDescriptor.of("orders").withRoutePath("/api/orders").withAccessToken(ACCESS_TOKEN);
        registry.register(orders, Endpoint.of("orders-1", 8080), PATIENCE);
        registry.register(orders, Endpoint.of("orders-2", 8080).withDraining(true), PATIENCE);
    }

    @Override
    public void close() {
        session.close();
    }
}
