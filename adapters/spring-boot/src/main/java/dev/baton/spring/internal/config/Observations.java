package dev.baton.spring.internal.config;

import io.micrometer.observation.ObservationRegistry;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.function.SingletonSupplier;

/** Finds the registry only when it is first needed, since its handlers may themselves be made of annotated beans. */
public final class Observations {
    private Observations() {}

    public static Supplier<ObservationRegistry> registryOf(BeanFactory beans) {
        return SingletonSupplier.of(
                () -> beans.getBeanProvider(ObservationRegistry.class).getIfUnique(() -> ObservationRegistry.NOOP));
    }
}
