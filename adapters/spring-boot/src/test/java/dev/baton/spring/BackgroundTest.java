package dev.baton.spring;

import static dev.baton.spring.Apps.PATIENCE;
import static dev.baton.spring.Apps.ZOOKEEPER;
import static dev.baton.spring.Apps.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.queues.Codec;
import dev.baton.queues.Delivery;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.QueueStats;
import dev.baton.queues.WorkQueue;
import dev.baton.schedules.Run;
import dev.baton.session.SessionManager;
import dev.baton.shards.Shard;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.imps.CuratorFrameworkState;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.DependsOn;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;

/** When listeners, schedules and shard workers run, and what they are given. */
@Execution(ExecutionMode.CONCURRENT)
class BackgroundTest {
    @AutoClose
    final Apps apps = new Apps();

    /** Needs no proxy, so it may be final. */
    static final class Jobs {
        final List<String> mails = new CopyOnWriteArrayList<>();
        final List<Instant> slots = new CopyOnWriteArrayList<>();
        final Set<Integer> shards = ConcurrentHashMap.newKeySet();

        @QueueListener(name = "mail", concurrency = "${threads:2}", enabled = "${mail.on:true}")
        void send(String mail) {
            mails.add(mail);
        }

        @ClusterScheduled(
                name = "invoices",
                cron = "${cron:* * * * * *}",
                zone = "${zone:Europe/Berlin}",
                missed = "${missed:all}")
        void invoice(Run run) {
            assertThat(CurrentGrant.get()).isSameAs(run);
            slots.add(run.slot());
        }

        @ShardWorker(name = "feeds", count = "${feeds:4}", rebalanceDelay = "0s")
        void poll(Shard shard) throws InterruptedException {
            assertThat(CurrentGrant.get()).isSameAs(shard);
            shards.add(shard.index());
            try {
                new CountDownLatch(1).await();
            } finally {
                shards.remove(shard.index());
            }
        }
    }

    private static WorkQueue<String> mail(ConfigurableApplicationContext app) {
        return app.getBean(Queues.class).get("mail", String.class);
    }

    @Test
    void twoInstancesShareTheWorkAndOneTakesItAll() throws Exception {
        ConfigurableApplicationContext one = apps.start(Jobs.class);
        ConfigurableApplicationContext two =
                apps.with("spring.main.lazy-initialization", true).start(Jobs.class);
        Jobs first = one.getBean(Jobs.class);
        Jobs second = two.getBean(Jobs.class);
        mail(one).putAll(List.of("a", "b", "c"), PATIENCE);
        until(() -> first.shards.size() == 2 && second.shards.size() == 2);
        until(() -> first.mails.size() + second.mails.size() == 3 && first.slots.size() + second.slots.size() > 0);
        assertThat(Apps.health(two).toString())
                .contains("UP", "mail=running", "feeds=active, owns 2 of 4", "invoices=");

        one.close();

        assertThat(first.shards).isEmpty();
        int runs = second.slots.size();
        until(() -> second.shards.size() == 4 && second.slots.size() > runs);
        assertThat(Stream.concat(first.slots.stream(), second.slots.stream())).doesNotHaveDuplicates();
        assertThat(Stream.concat(first.mails.stream(), second.mails.stream())).containsExactlyInAnyOrder("a", "b", "c");
    }

    @Test
    void aStoppedContextIsDownAndWorksAgainWhenItIsStarted() throws Exception {
        ConfigurableApplicationContext app = apps.start(Jobs.class);
        Jobs jobs = app.getBean(Jobs.class);
        app.stop();
        assertThat(Apps.health(app).toString()).contains("DOWN", "mail=stopped", "invoices=closed", "feeds=closed");
        mail(app).put("a", PATIENCE);
        int runs = jobs.slots.size();

        app.start();

        until(() -> jobs.mails.size() == 1 && jobs.shards.size() == 4 && jobs.slots.size() > runs);
    }

    @Test
    void aConsumerOrAMemberThatIsRefusedIsDown() throws Exception {
        ConfigurableApplicationContext first =
                apps.with("baton.queues.mail.partitions", 2).start(Jobs.class);
        mail(first).settings(PATIENCE);
        until(() -> !first.getBean(Jobs.class).shards.isEmpty());

        ConfigurableApplicationContext otherQueue =
                apps.with("baton.queues.mail.partitions", 3).start(Jobs.class);
        until(() -> Apps.stateOf(otherQueue, "listeners", "mail").equals("failed"));
        assertThat(Apps.health(otherQueue).status()).isEqualTo("DOWN");

        ConfigurableApplicationContext otherCount =
                apps.with("mail.on", "no").with("feeds", 5).start(Jobs.class);
        until(() -> Apps.stateOf(otherCount, "shards", "feeds").startsWith("failed"));
        assertThat(Apps.health(otherCount).status()).isEqualTo("DOWN");
    }

    @Test
    void methodsCanBeTurnedOffOneByOneOrTogether() {
        apps.with("mail.on", false).with("cron", "-");
        assertThat(Apps.health(apps.start(Jobs.class)).details()).containsOnlyKeys("session", "shards");
        assertThat(apps.with("baton.enabled", false).refusalOf(Jobs.class)).contains("baton.background.enabled=false");
        apps.with("baton.background.enabled", false).start(Jobs.class);
        assertThat(Apps.health(apps.with("baton.enabled", true).start(Jobs.class))
                        .details())
                .containsOnlyKeys("session");
    }

    @ParameterizedTest
    @CsvSource({
        "threads, many, Jobs.send: its concurrency is \"many\"",
        "threads, 0, Jobs.send: its concurrency must be from 1",
        "cron, at noon, Jobs.invoice: its cron is unusable",
        "cron, '', Jobs.invoice: it needs either cron or every",
        "zone, Europe/Berlim, Jobs.invoice: its zone is \"Europe/Berlim\"",
        "missed, some, 'LATEST'",
        "feeds, 0, Jobs.poll: its count is unusable"
    })
    void aBadAttributeIsRefusedByName(String property, String value, String message) {
        assertThat(apps.with(property, value).refusalOf(Jobs.class)).contains(message);
    }

    static class SecondListener {
        @QueueListener(name = "mail")
        void send(String mail) {}
    }

    static class NoItem {
        @QueueListener(name = "mail")
        void send(Delivery<?> mail) {}
    }

    static class NoShard {
        @ShardWorker(name = "feeds", count = "1")
        void poll(int index) {}
    }

    static class FinalBehindAProxy {
        @QueueListener(name = "mail")
        final void send(String mail) {}

        @Locked(name = "mail")
        void other() {}
    }

    static class Hidden {
        @Bean
        @Lazy
        Object listener() {
            return new SecondListener();
        }
    }

    @Test
    void aMethodThatCouldNotDoItsJobIsRefused() {
        assertThat(apps.refusalOf(Jobs.class, SecondListener.class)).contains("is also named \"mail\"");
        assertThat(apps.refusalOf(NoItem.class)).contains("must name the type of the items");
        assertThat(apps.refusalOf(NoShard.class)).contains("one parameter, a Shard");
        assertThat(apps.refusalOf(FinalBehindAProxy.class)).contains("it is final");
        assertThatThrownBy(() -> apps.start(Hidden.class).getBean("listener"))
                .hasMessageContaining("not known at start-up");
    }

    /** A listener that waits to be let go, and then fails if its bean has heard of a shutdown. */
    static class Slow {
        final CountDownLatch entered = new CountDownLatch(1);
        final CountDownLatch finish = new CountDownLatch(1);
        private volatile boolean closed;

        @EventListener(ContextClosedEvent.class)
        void onClosed() {
            closed = true;
        }

        void handle() throws Exception {
            entered.countDown();
            finish.await();
        }

        @QueueListener(name = "mail")
        void send(String mail) throws Exception {
            handle();
            assertThat(closed).isFalse();
        }
    }

    private void assertNothingIsLeft(String queue) throws Exception {
        apps.with("baton.background.enabled", false);
        QueueStats stats =
                apps.start().getBean(Queues.class).get(queue, String.class).stats(PATIENCE);
        assertThat(List.of(stats.ready(), stats.inFlight(), stats.delayed())).allMatch(count -> count == 0);
    }

    @Test
    void aListenerFinishesBeforeAnyOtherBeanHearsOfTheShutdown() throws Exception {
        ConfigurableApplicationContext app = apps.start(Slow.class);
        Slow slow = app.getBean(Slow.class);
        SmartLifecycle background = app.getBean("batonBackground", SmartLifecycle.class);
        mail(app).put("a", PATIENCE);
        slow.entered.await();

        FutureTask<Boolean> closing = Apps.closeInBackground(app);
        until(() -> !background.isRunning());
        await().during(Duration.ofMillis(200)).until(() -> !closing.isDone());
        slow.finish.countDown();

        assertThat(closing).succeedsWithin(PATIENCE);
        assertNothingIsLeft("mail");
    }

    static class CutShort {
        final CountDownLatch entered = new CountDownLatch(2);

        @QueueListener(name = "mail", concurrency = "2")
        void send(String mail) throws InterruptedException {
            try {
                entered.countDown();
                new CountDownLatch(1).await();
            } catch (InterruptedException e) {
                if (mail.equals("throws")) {
                    throw e;
                }
                Thread.currentThread().interrupt();
            }
        }
    }

    @Test
    void anItemWhoseListenerIsInterruptedAtShutdownComesBackWithItsAttempt() throws Exception {
        apps.with("baton.background.shutdown-grace", "0s").with("baton.queues.mail.max-attempts", 1);
        ConfigurableApplicationContext app = apps.start(CutShort.class);
        mail(app).putAll(List.of("throws", "returns"), PATIENCE);
        app.getBean(CutShort.class).entered.await();

        app.close();

        Jobs next = apps.start(Jobs.class).getBean(Jobs.class);
        until(() -> Set.copyOf(next.mails).equals(Set.of("throws", "returns")));
    }

    static class Deaf {
        final CompletableFuture<Void> entered = new CompletableFuture<>();
        final CompletableFuture<Void> finish = new CompletableFuture<>();

        @QueueListener(name = "mail")
        void send(String mail) {
            entered.complete(null);
            finish.join();
        }
    }

    @Test
    void aListenerThatIgnoresItsInterruptCannotKeepTheApplicationOpen() throws Exception {
        ConfigurableApplicationContext app =
                apps.with("baton.background.shutdown-grace", "0s").start(Deaf.class);
        Deaf deaf = app.getBean(Deaf.class);
        mail(app).put("a", PATIENCE);
        deaf.entered.get();
        try {
            assertThat(Apps.closeInBackground(app)).succeedsWithin(PATIENCE.multipliedBy(2));
        } finally {
            deaf.finish.complete(null);
        }
    }

    /** Spring destroys beans in reverse, so the client would go first. */
    static class OwnConsumer {
        @Bean
        QueueConsumer consumer(SessionManager session, Slow slow) {
            return WorkQueue.builder(session, "/queues/own", Codec.utf8())
                    .build()
                    .consume(1, delivery -> slow.handle());
        }

        @Bean
        DisposableBean finisher(QueueConsumer consumer, Slow slow) {
            return slow.finish::countDown;
        }

        @Bean
        @DependsOn("finisher")
        CuratorFramework curator(SessionManager session) {
            return session.curator();
        }
    }

    @Test
    void aCuratorBeanDoesNotCloseTheSessionUnderAConsumer() throws Exception {
        ConfigurableApplicationContext app = apps.start(Slow.class, OwnConsumer.class);
        CuratorFramework curator = app.getBean(CuratorFramework.class);
        app.getBean(Queues.class).get("own", String.class).put("a", PATIENCE);
        app.getBean(Slow.class).entered.await();

        app.close();

        assertNothingIsLeft("own");
        assertThat(curator.getState()).isEqualTo(CuratorFrameworkState.STOPPED);
    }

    @Test
    void aPropertyMakesTheSessionsCuratorABean() {
        assertThat(apps.start().getBeanNamesForType(CuratorFramework.class)).isEmpty();
        ConfigurableApplicationContext app =
                apps.with("baton.curator.enabled", true).start();
        assertThat(app.getBean(CuratorFramework.class))
                .isSameAs(app.getBean(SessionManager.class).curator());
    }

    @Test
    void aContextThatBootDidNotMakeIsReadyOnceItIsRefreshed() throws Exception {
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            TestPropertyValues.of("baton.connect-string=" + ZOOKEEPER.connectString() + apps.root)
                    .applyTo(context);
            context.register(Jobs.class, Apps.BatonAlone.class);
            context.refresh();
            mail(context).put("a", PATIENCE);
            until(() -> context.getBean(Jobs.class).mails.contains("a"));
        }
    }
}
