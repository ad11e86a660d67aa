package dev.baton.registry.internal.provider;

import dev.baton.registry.Endpoint;
import dev.baton.registry.Registration;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.registry.internal.BlockingWaits;
import dev.baton.registry.internal.model.Instance;
import dev.baton.registry.internal.model.InstanceJson;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.recipe.UsersStage;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.UnaryOperator;

/** The user's side of a {@link Provider}. */
public final class ProviderHandle implements Registration {
    private final Provider provider;
    private final UsersStage<State> ended;
    private volatile boolean closed;

    public ProviderHandle(Provider provider) {
        this.provider = provider;
        this.ended = new UsersStage<>(provider.core, provider.callers().ended);
    }

    @Override
    public State state() {
        State state = provider.state();
        return closed && state != State.SUPERSEDED ? State.CLOSED : state;
    }

    @Override
    public ServiceDescriptor descriptor() {
        return provider.intent().descriptor();
    }

    @Override
    public Endpoint endpoint() {
        return provider.intent().endpoint();
    }

    @Override
    public boolean isHealthy() {
        return provider.isHealthy();
    }

    @Override
    public void update(Endpoint endpoint, Duration timeout) throws InterruptedException {
        checkSame("instance", endpoint().id(), endpoint.id());
        InstanceJson.checkSize(descriptor(), endpoint, provider.options);
        change(now -> now.with(now.descriptor(), endpoint, 0), timeout);
    }

    @Override
    public void update(ServiceDescriptor descriptor, Duration timeout) throws InterruptedException {
        checkSame("service", descriptor().id(), descriptor.id());
        InstanceJson.checkSize(descriptor, endpoint(), provider.options);
        change(now -> now.with(descriptor, now.endpoint(), provider.core.loop().wallMillis()), timeout);
    }

    @Override
    public void drain(Duration timeout) throws InterruptedException {
        change(now -> now.with(now.descriptor(), now.endpoint().withDraining(true), 0), timeout);
    }

    private void change(UnaryOperator<Instance> edit, Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        provider.core.admit(
                deadline, provider.path, edit.apply(provider.intent()).dataBytes());
        BlockingWaits.forChange(
                BlockingWaits.onLoop(provider.core, done -> provider.change(edit, done)),
                deadline,
                "The change to " + this);
    }

    private static void checkSame(String kind, String id, String given) {
        if (!id.equals(given)) {
            throw new InvalidInputException("An update cannot change the " + kind + " id from " + Text.quote(id)
                    + " to " + Text.quote(given) + "; keep the id, or register anew");
        }
    }

    @Override
    public CompletionStage<State> whenEnded() {
        return ended.get();
    }

    @Override
    public void deregister(Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        if (closed) { // The first call frees memory, so only a repeat asks for room.
            provider.core.admit(deadline, provider.path, 0);
        }
        closed = true;
        BlockingWaits.forChange(
                BlockingWaits.onLoop(provider.core, provider::remove), deadline, "The removal of " + this);
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            provider.core.loop().execute(() -> provider.remove(new CompletableFuture<>()));
        }
    }

    @Override
    public String toString() {
        return Text.printable(provider.path);
    }
}
