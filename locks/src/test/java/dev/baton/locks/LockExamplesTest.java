package dev.baton.locks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.SessionManager;
import dev.baton.session.Writes;
import dev.baton.testkit.Link;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class LockExamplesTest extends LockTestBase {
    private final Duration timeout = LONG;

    static boolean setStock(Connection db, Hold hold, String item, int count) throws SQLException {
        try (PreparedStatement update =
                db.prepareStatement("UPDATE stock SET count = ?, token = ? WHERE item = ? AND token <= ?")) {
            update.setInt(1, count);
            update.setLong(2, hold.token());
            update.setString(3, item);
            update.setLong(4, hold.token());
            return update.executeUpdate() == 1;
        }
    }

    @Test
    void aDatabaseRefusesAFormerHolder(Link link) throws Exception {
        try (Connection db = DriverManager.getConnection("jdbc:h2:mem:");
                Statement setUp = db.createStatement()) {
            setUp.execute("CREATE TABLE stock (item VARCHAR PRIMARY KEY, count INT, token BIGINT)");
            setUp.execute("INSERT INTO stock VALUES ('tea', 10, 0)");
            Hold former = lock(link).acquire(LONG);
            assertThat(setStock(db, former, "tea", 9)).isTrue();
            link.expireSession();
            assertThat(setStock(db, lock().acquire(LONG), "tea", 8)).isTrue();
            assertThat(setStock(db, former, "tea", 9)).isFalse();
        }
    }

    @Test
    void aProgramThatRunsTwiceGetsTwoTokens() throws Exception {
        String connectString = zooKeeper.connectString() + path;
        for (int run = 0; run < 2; run++) {
            try (SessionManager session = SessionManager.builder(connectString).build()) {
                FairLock lock = FairLock.of(session, "/locks/orders");
                try (Hold hold = lock.acquire(Duration.ofSeconds(30))) {
                    Writes order = Writes.transaction().create("/order-" + hold.token(), "tea".getBytes(UTF_8));
                    hold.write(order, Duration.ofSeconds(5));
                }
            }
        }
        assertThat(zooKeeper.client().getChildren().forPath(path))
                .filteredOn(name -> name.startsWith("order-"))
                .hasSize(2);
    }

    @Test
    void theKeyedExamplesRun() throws Exception {
        SessionManager session = connect(SessionManager.builder(zooKeeper.connectString() + path));
        List<Hold> used = new ArrayList<>();
        Consumer<Hold> work = used::add;

        KeyedLocks orders = KeyedLocks.of(session, "/locks/orders");
        try (Hold hold = orders.forKey("order 17/ü").acquire(timeout)) {
            work.accept(hold);
        }

        KeyedLocks accounts = KeyedLocks.of(session, "/locks/accounts");
        try (MultiHold both = accounts.forKeys(List.of("alice", "bob")).acquire(timeout)) {
            work.accept(both);
        }

        try (Hold read = accounts.readWriteForKey("alice").readLock().acquire(timeout)) {
            work.accept(read);
        }

        assertThat(used).hasSize(3).noneMatch(Hold::isValid);
    }

    @Test
    void theFamilyExamplesRun() throws Exception {
        SessionManager session = connect(SessionManager.builder(zooKeeper.connectString() + path));
        List<Hold> used = new ArrayList<>();
        Consumer<Hold> work = used::add;

        FairLock lock = FairLock.of(session, "/locks/stock").withLabel("nightly export");
        try (Hold hold = lock.acquire(timeout)) {
            work.accept(hold);
        }

        FairReadWriteLock prices = FairReadWriteLock.of(session, "/locks/prices");
        try (Hold write = prices.writeLock().acquire(timeout)) {
            work.accept(write);
            try (Hold read = prices.downgrade(write, timeout)) {
                work.accept(read);
            }
        }

        FairSemaphore connections = FairSemaphore.of(session, "/locks/partner-api", 10);
        try (Hold three = connections.acquire(3, timeout)) {
            work.accept(three);
        }

        MultiLock accounts = MultiLock.of(FairLock.of(session, "/accounts/7"), FairLock.of(session, "/accounts/3"));
        try (MultiHold both = accounts.acquire(timeout)) {
            work.accept(both);
        }

        assertThat(used).hasSize(5).noneMatch(Hold::isValid);
    }
}
