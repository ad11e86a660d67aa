package dev.baton.spring;

import static dev.baton.spring.Apps.awaitState;
import static dev.baton.spring.Apps.until;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskExecutor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** {@link LeaderOnly} holds for every shape of bean, and beside other advice. */
@Execution(ExecutionMode.CONCURRENT)
class ProxyTest {
    private static final List<String> SHAPES = List.of(
            "inherited", "composed", "lazy", "scoped", "configuration", "async", "advised", "frozen", "byInterface");

    @AutoClose
    final Apps apps = new Apps();

    interface Job {
        void accept(Runnable work);
    }

    public interface Annotated extends Job {
        @Override
        @LeaderOnly("billing")
        void accept(Runnable work);
    }

    static class Inherited implements Annotated {
        @Override
        public void accept(Runnable work) {
            work.run();
        }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @LeaderOnly("${job.election:billing}")
    @interface OnBillingMaster {}

    static class Composed implements Job {
        @Override
        @OnBillingMaster
        public void accept(Runnable work) {
            work.run();
        }
    }

    @Configuration("configuration")
    static class InConfiguration extends Composed {}

    static class Later implements Job {
        @Override
        @Async
        @LeaderOnly("billing")
        public void accept(Runnable work) {
            work.run();
        }
    }

    @EnableAsync
    static class Shapes {
        final Set<String> advised = ConcurrentHashMap.newKeySet();

        @Bean
        TaskExecutor taskExecutor() {
            return new SimpleAsyncTaskExecutor();
        }

        @Bean
        Job inherited() {
            return new Inherited();
        }

        @Bean
        Job composed() {
            return new Composed();
        }

        @Bean
        @Lazy
        Composed lazy() {
            return new Composed();
        }

        @Bean
        @Scope(scopeName = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
        Composed scoped() {
            return new Composed();
        }

        @Bean
        Job async() {
            return new Later();
        }

        @Bean
        Job advised() {
            return proxy("advised", factory -> factory.setProxyTargetClass(true));
        }

        @Bean
        Job frozen() {
            return proxy("frozen", factory -> {
                factory.setProxyTargetClass(true);
                factory.setFrozen(true);
            });
        }

        @Bean
        Job byInterface() {
            return proxy("byInterface", factory -> {});
        }

        private Job proxy(String name, Consumer<ProxyFactory> shape) {
            ProxyFactory factory = new ProxyFactory(new Composed());
            factory.addAdvice((MethodInterceptor) call -> {
                if (call.getMethod().getName().equals("accept")) {
                    advised.add(name);
                }
                return call.proceed();
            });
            shape.accept(factory);
            return (Job) factory.getProxy();
        }
    }

    @Test
    void everyShapeRunsWithItsTermOnTheMasterAndNotAtAllOnAStandby() {
        ConfigurableApplicationContext master = apps.start(Shapes.class, InConfiguration.class);
        Apps.awaitMaster(master, "billing");
        ConfigurableApplicationContext standby =
                apps.with("spring.main.lazy-initialization", true).start(Shapes.class, InConfiguration.class);
        awaitState(standby, "billing", "standby");

        Set<String> ranOnStandby = ConcurrentHashMap.newKeySet();
        for (String shape : SHAPES) {
            standby.getBean(shape, Job.class).accept(() -> ranOnStandby.add(shape));
            Set<Long> tokens = ConcurrentHashMap.newKeySet();
            until(() -> {
                master.getBean(shape, Job.class)
                        .accept(() -> tokens.add(CurrentTerm.get().token()));
                return !tokens.isEmpty();
            });
        }

        assertThat(ranOnStandby).isEmpty();
        assertThat(standby.getBean(Shapes.class).advised).isEmpty();
        assertThat(master.getBean(Shapes.class).advised).containsOnly("advised", "frozen", "byInterface");
    }
}
