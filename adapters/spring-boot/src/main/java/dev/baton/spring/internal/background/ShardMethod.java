package dev.baton.spring.internal.background;

import dev.baton.session.SessionManager;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Paths;
import dev.baton.shards.MemberState;
import dev.baton.shards.Shard;
import dev.baton.shards.ShardGroup;
import dev.baton.spring.internal.methods.Attributes;
import dev.baton.spring.internal.methods.BeanMethod;
import java.time.Duration;
import java.util.concurrent.CompletionStage;

/** A {@code ShardWorker} method and its place in the group. */
final class ShardMethod extends BackgroundMethod {
    private final ShardGroup.Builder builder;

    ShardMethod(BeanMethod method, Attributes attributes, SessionManager session, String base) {
        super("shards", method, attributes);
        if (!takes(method, Shard.class)) {
            throw method.annotated().refusal("it must have one parameter, a Shard");
        }
        int count = attributes.required("count", Integer.class);
        this.builder = attributes.checked("count", () -> ShardGroup.builder(session, Paths.child(base, name), count));
        attributes.apply("rebalanceDelay", Duration.class, builder::rebalanceDelay);
        attributes.apply("stepDownTimeout", Duration.class, builder::stepDownTimeout);
        builder.runWhileOwner(shard -> call(shard, shard::isOwned, shard));
    }

    @Override
    Started start() {
        ShardGroup member = builder.join();
        return new Started() {
            @Override
            public CompletionStage<?> stop() {
                return member.closeAsync();
            }

            @Override
            public Health health() {
                MemberState state = member.state();
                return new Health(
                        Text.tag(state) + ", owns " + member.owned().size() + " of " + member.count(),
                        state != MemberState.FAILED && state != MemberState.CLOSED);
            }
        };
    }
}
