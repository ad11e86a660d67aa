package dev.baton.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.baton.spring.internal.methods.AnnotatedMethods;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The search for calls around the proxy refuses wrong code and no other. */
class SelfCallsTest {
    public record Order(long id) {}

    static class Shipping {
        @Locked(name = "orders", key = "#order.id")
        void ship(Order order) {}

        @Locked(name = "orders", key = "#id")
        void cancel(long id) {}

        @LeaderOnly("billing")
        void bill() {}
    }

    static class InjectedSelf extends Shipping {
        InjectedSelf self;

        void all(List<Order> orders) {
            orders.forEach(self::ship);
            self.ship(orders.get(0));
            self.bill();
        }
    }

    static class AnotherObject extends Shipping {
        void tell(Shipping other, Runnable task, long a, double b) {
            other.ship(new Order(a > b ? a : (long) (b * 2)));
            task.run();
        }
    }

    static class Overload extends Shipping {
        @Locked(name = "orders", key = "#order.id")
        void ship(boolean express, Order order) {
            ship(order);
        }
    }

    static class SameKeyByAnotherName extends Shipping {
        @Locked(name = "orders", key = "#o.id()")
        void pack(Order o) {
            long id = o.id();
            cancel(id);
        }
    }

    static class CallsSuper extends Shipping {
        @Override
        void ship(Order order) {
            super.ship(order);
        }
    }

    static class ThroughHelperAndLambda extends Shipping {
        @LeaderOnly("billing")
        void billAll(List<Order> orders) {
            orders.forEach(order -> help(2));
            Optional.empty().ifPresentOrElse(none -> {}, this::bill);
        }

        private void help(int times) {
            bill();
            if (times > 0) {
                help(times - 1);
            }
        }
    }

    static class ListenerCallsListener extends Shipping {
        @QueueListener(name = "mail")
        void send(String mail) {}

        void sendNow() {
            send("hello");
        }
    }

    static class Overruled extends Shipping {
        @Locked(name = "stock")
        @AllowSelfCalls
        void take() {}

        void takeUnderOwnLock() {
            take();
        }
    }

    static class Unlocked extends Shipping {
        void shipNow(Order order) {
            ship(order);
        }
    }

    static class ReplacesTheCaller extends Unlocked {
        @Override
        void shipNow(Order order) {}
    }

    static class OtherKey extends Shipping {
        @Locked(name = "orders", key = "#order.id")
        void merge(Order order, Order other) {
            ship(other);
        }
    }

    static class ChangedKey extends Shipping {
        @Locked(name = "orders", key = "#id")
        void next(long id) {
            cancel(id + 1);
        }
    }

    static class OtherLock extends Shipping {
        @Locked(name = "stock", key = "#order.id")
        void take(Order order) {
            ship(order);
        }
    }

    static class HelperWithTwoCallers extends Shipping {
        @LeaderOnly("billing")
        void billAll() {
            help();
        }

        void tick() {
            help();
        }

        private void help() {
            bill();
        }
    }

    static class OnAnotherThread extends Shipping {
        @LeaderOnly("billing")
        void billAll(Executor pool) {
            pool.execute(this::bill);
        }
    }

    static class Disguised extends Shipping {
        void tick(Shipping other, long[] a, double b, int c) {
            Object me = c > 0 ? other : this;
            ((Shipping) me)
                    .cancel((a[c]++ << c)
                            + (long) (b / c)
                            + switch (c) {
                                case 1 -> 1;
                                default -> 2;
                            });
        }
    }

    static class InACatchBlock extends Shipping {
        void tick(Runnable task) {
            try {
                task.run();
            } catch (RuntimeException e) {
                bill();
            }
        }
    }

    static class OverruledForAnother extends Overruled {
        void tick() {
            take();
            bill();
        }
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                InjectedSelf.class,
                AnotherObject.class,
                Overload.class,
                SameKeyByAnotherName.class,
                CallsSuper.class,
                ThroughHelperAndLambda.class,
                ListenerCallsListener.class,
                Overruled.class,
                ReplacesTheCaller.class
            })
    void correctCodeIsAllowed(Class<?> type) {
        assertThat(AnnotatedMethods.of(type).all()).isNotEmpty();
    }

    static Stream<Arguments> refused() {
        return Stream.of(
                arguments(Unlocked.class, "shipNow"),
                arguments(OtherKey.class, "merge"),
                arguments(ChangedKey.class, "next"),
                arguments(OtherLock.class, "take"),
                arguments(HelperWithTwoCallers.class, "help"),
                arguments(OnAnotherThread.class, "billAll"),
                arguments(Disguised.class, "tick"),
                arguments(InACatchBlock.class, "tick"),
                arguments(OverruledForAnother.class, "tick"));
    }

    @ParameterizedTest
    @MethodSource("refused")
    void aCallThatWouldRunWithoutItsGrantIsRefused(Class<?> type, String caller) {
        assertThatThrownBy(() -> AnnotatedMethods.of(type))
                .hasMessageContainingAll(type.getSimpleName() + "." + caller + " calls it", "@AllowSelfCalls");
    }
}
