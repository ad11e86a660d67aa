package dev.baton.integration.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import dev.baton.session.internal.wire.WatchKind;
import dev.baton.session.internal.wire.Wire;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher.Event.EventType;

/** One session on the real wire or the simulated one, and all that it has been told. */
abstract class Peer implements Wire.Listener {
    record Heard(WatchKind kind, EventType type, String path, long zxid) {
        @Override
        public String toString() {
            return kind + " " + type + " " + Paths.name(path);
        }
    }

    final List<Heard> heard = new CopyOnWriteArrayList<>();
    volatile long session;
    volatile boolean connected;
    volatile boolean wasDisconnected;
    volatile boolean ended;

    abstract Wire wire();

    /** Lets time pass until the condition holds, and fails if it never does. */
    abstract void await(BooleanSupplier condition);

    /** Closes the connection and refuses new ones. */
    abstract void cut();

    abstract void heal();

    /** The next write applies, and the connection closes in place of its reply. */
    abstract void loseNextReply();

    /** Ends the handle without telling the server. */
    abstract void giveUp();

    abstract void close();

    <T> CompletableFuture<Result<T>> send(Request<T> request) {
        CompletableFuture<Result<T>> result = new CompletableFuture<>();
        wire().send(request, result::complete);
        return result;
    }

    <T> Result<T> resultOf(CompletableFuture<Result<T>> sent) {
        await(sent::isDone);
        return sent.join();
    }

    <T> Result<T> ask(Request<T> request) {
        return resultOf(send(request));
    }

    Result<List<Op.Applied>> write(Op... ops) {
        return ask(Request.write(ops));
    }

    Op.Applied create(String path, CreateMode mode) {
        return write(Op.create(path, Op.NO_DATA, mode)).value().get(0);
    }

    boolean sees(String path) {
        return ask(new Request.Exists(path, false)).isOk();
    }

    /** The events since the last call. Events come ahead of any reply that shows their change, so a sync flushes them. */
    List<Heard> events() {
        assertThat(ask(new Request.Sync("/")).code()).isEqualTo(Code.OK);
        List<Heard> events = List.copyOf(heard);
        heard.clear();
        return events;
    }

    void whileCutOff(Runnable action) {
        cut();
        await(() -> !connected);
        action.run();
        heal();
        await(() -> connected);
    }

    @Override
    public void connected(long sessionId, Duration negotiatedTimeout) {
        session = sessionId;
        connected = true;
    }

    @Override
    public void disconnected() {
        connected = false;
        wasDisconnected = true;
    }

    @Override
    public void nodeChanged(WatchKind kind, WatchedEvent event) {
        // A session ignores the news that a watch was removed, and the model sends none.
        if (event.getType().getIntValue() <= EventType.NodeChildrenChanged.getIntValue()) {
            heard.add(new Heard(kind, event.getType(), event.getPath(), event.getZxid()));
        }
    }

    @Override
    public void loginRefused() {
        throw new AssertionError("There is no login to refuse");
    }

    @Override
    public CompletableFuture<Void> ended() {
        ended = true;
        return CompletableFuture.completedFuture(null);
    }
}
