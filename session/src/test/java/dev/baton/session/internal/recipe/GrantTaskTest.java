package dev.baton.session.internal.recipe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.line.ScriptedSession;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.Test;

class GrantTaskTest {
    /** Otherwise a task that closes its recipe at once would not be known as the caller, and would wait for itself. */
    @Test
    void taskBeginsOnlyOnceItsRecipeHasKeptIt() {
        ScriptedSession script = new ScriptedSession();
        Session session = script.core.session();
        script.execute(
                () -> session.send(Request.write(Op.create("/own", Op.NO_DATA, CreateMode.EPHEMERAL)), made -> {}));
        script.answerCreate(0);
        AtomicReference<GrantTask> kept = new AtomicReference<>();
        AtomicBoolean knownAsCaller = new AtomicBoolean();

        script.execute(() -> kept.set(GrantTask.start(
                LeasedGrant.begin(session, "The test's grant", 1, List.of(), reason -> {}),
                () -> knownAsCaller.set(kept.get().isCaller()))));

        assertThat(knownAsCaller).isTrue();
    }
}
