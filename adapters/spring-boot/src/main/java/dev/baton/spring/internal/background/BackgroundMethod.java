package dev.baton.spring.internal.background;

import dev.baton.spring.internal.methods.AnnotatedMethod;
import dev.baton.spring.internal.methods.Attributes;
import dev.baton.spring.internal.methods.BeanMethod;
import dev.baton.spring.internal.methods.Call;
import dev.baton.spring.internal.methods.RunningCalls;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;

/**
 * One method that Baton calls by itself, joined to its recipe. Making it checks the method and its attributes and starts
 * nothing. It can be started again after a stop. Thread-safe.
 */
abstract class BackgroundMethod {
    /** The recipe at work. */
    interface Started {
        /** Begins no more calls, and does not wait. The stage completes once the last outcome is stored. */
        CompletionStage<?> stop();

        Health health();
    }

    record Health(String state, boolean isUp) {}

    /** The heading in the health indicator. */
    final String group;

    final String name;
    final RunningCalls calls = new RunningCalls();
    private final BeanMethod method;
    private final boolean enabled;

    BackgroundMethod(String group, BeanMethod method, Attributes attributes) {
        this.group = group;
        this.name = attributes.nodeName("name");
        this.method = method;
        this.enabled = attributes.required("enabled", Boolean.class);
    }

    boolean isEnabled() {
        return enabled;
    }

    AnnotatedMethod annotated() {
        return method.annotated();
    }

    abstract Started start();

    /** What the recipe is told of a call that the shutdown has interrupted, so that its work is done again. */
    Exception cutShort() {
        return new InterruptedException(annotated() + " outlasted baton.background.shutdown-grace");
    }

    /** The subject is the grant or the delivery. */
    final void call(Object subject, BooleanSupplier stands, Object argument) throws Exception {
        Call call = calls.add(Call.begin(subject, stands));
        try {
            method.invoke(argument);
        } catch (Exception e) {
            if (!call.wasInterrupted()) {
                throw e;
            }
        } finally {
            calls.end(call);
        }
        // A method that returns when it is interrupted may have done only a part of its work.
        if (call.wasInterrupted()) {
            throw cutShort();
        }
    }

    /** Whether the method's only parameter takes this type. */
    static boolean takes(BeanMethod method, Class<?> type) {
        Class<?>[] parameters = method.annotated().method().getParameterTypes();
        return parameters.length == 1 && parameters[0].isAssignableFrom(type);
    }
}
