package dev.baton.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.baton.session.InvalidInputException;
import dev.baton.spring.internal.methods.AnnotatedMethods;
import jakarta.annotation.PostConstruct;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.Ordered;

/** Each way around the proxy fails the start-up. The methods throw, so one that ran would change the failure. */
@Execution(ExecutionMode.CONCURRENT)
class RefusedAtStartUpTest {
    @AutoClose
    final Apps apps = new Apps();

    static class Plain {
        @LeaderOnly("a")
        void job() {
            throw new AssertionError("ran without a term");
        }
    }

    static class Private {
        @LeaderOnly("a")
        @SuppressWarnings("UnusedMethod")
        private void job() {}
    }

    static class InheritsPrivate extends Private {}

    static class Static {
        @LeaderOnly("a")
        static void job() {}
    }

    static class Final {
        @LeaderOnly("a")
        final void job() {}
    }

    static final class FinalClass extends Plain {}

    static class Returns {
        @LeaderOnly("a")
        boolean job() {
            return true;
        }
    }

    static class CallsItself extends Plain {
        void tick() {
            job();
        }
    }

    static class CallsInConstructor extends Plain {
        CallsInConstructor() {
            job();
        }
    }

    static class CallsInLambda extends Plain {
        Runnable later() {
            return () -> job();
        }
    }

    static class Refers extends Plain {
        Runnable later() {
            return this::job;
        }
    }

    static class CallsFromInnerClass extends Plain {
        class Helper {
            void help() {
                job();
            }
        }
    }

    static class CallsFromOtherElection extends Plain {
        @LeaderOnly("b")
        void other() {
            job();
        }
    }

    abstract static class Template<T> {
        abstract void handle(T item);

        void poll(T item) {
            handle(item);
        }
    }

    static class FillsTemplate extends Template<String> {
        @Override
        @LeaderOnly("a")
        void handle(String item) {}
    }

    interface Repeats {
        void once();

        default void twice() {
            once();
            once();
        }
    }

    static class CalledByDefaultMethod implements Repeats {
        @Override
        @LeaderOnly("a")
        public void once() {}
    }

    static class AtConstruction {
        @PostConstruct
        @LeaderOnly("a")
        void job() {}
    }

    static class Initializing implements InitializingBean {
        @Override
        @LeaderOnly("a")
        public void afterPropertiesSet() {}
    }

    static Stream<Arguments> refusedClasses() {
        return Stream.of(
                arguments(Private.class, "it is private"),
                arguments(InheritsPrivate.class, "it is private"),
                arguments(Static.class, "it is static"),
                arguments(Final.class, "it is final"),
                arguments(FinalClass.class, "its class is final"),
                arguments(Returns.class, "it must return void"),
                arguments(CallsItself.class, "CallsItself.tick calls it"),
                arguments(CallsInLambda.class, "lambda$later$0 calls it"),
                arguments(Refers.class, "Refers.later calls it"),
                arguments(CallsFromInnerClass.class, "Helper.help calls it"),
                arguments(CallsFromOtherElection.class, "CallsFromOtherElection.other calls it"),
                arguments(FillsTemplate.class, "Template.poll calls it"),
                arguments(CalledByDefaultMethod.class, "Repeats.twice calls it"),
                arguments(AtConstruction.class, "life-cycle"),
                arguments(Initializing.class, "life-cycle"));
    }

    @ParameterizedTest
    @MethodSource("refusedClasses")
    void theRefusalNamesTheClassAndTheCause(Class<?> type, String cause) {
        assertThatThrownBy(() -> AnnotatedMethods.of(type))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll(type.getName(), cause);
    }

    @Test
    void aConstructorThatCallsTheMethodNeverRuns() {
        assertThat(apps.refusalOf(CallsInConstructor.class)).contains("CallsInConstructor.<init> calls it");
    }

    @Lazy
    static class LazyAndFinal extends Final {}

    @Test
    void aLazyBeanIsRefusedAtStartUpToo() {
        assertThat(apps.refusalOf(LazyAndFinal.class)).contains("it is final");
    }

    static class NamesInitMethod {
        @Bean(initMethod = "job")
        Object hidden() {
            return new Plain();
        }
    }

    @Test
    void aNamedInitMethodNeverRuns() {
        assertThat(apps.refusalOf(NamesInitMethod.class)).contains("life-cycle");
    }

    @Test
    void aFinishedObjectIsRefused() {
        assertThat(apps.refusalOf(apps.builder(Apps.BatonAlone.class)
                        .initializers((ConfigurableApplicationContext context) ->
                                context.getBeanFactory().registerSingleton("mine", new Plain()))))
                .contains("\"mine\" got no proxy");
    }

    record NeedsTheBeanEarly(Plain plain) implements BeanPostProcessor, Ordered {
        @Override
        public int getOrder() {
            return 0;
        }
    }

    @Test
    void aBeanThatIsMadeBeforeThePostProcessorIsRefused() {
        assertThat(apps.refusalOf(Plain.class, NeedsTheBeanEarly.class)).contains("got no proxy");
    }

    static class Chicken extends Plain {
        @Autowired
        Egg egg;
    }

    static class Egg extends Plain {
        @Autowired
        Chicken chicken;
    }

    @Test
    void aCycleThatWouldInjectTheBareObjectIsRefused() {
        apps.with("spring.main.allow-circular-references", true);
        assertThat(apps.refusalOf(Chicken.class, Egg.class)).contains("injected in a cycle");
    }

    interface Repository {
        @Locked(name = "a")
        void save();
    }

    /** As Spring Data makes one: the proxy answers the interface's methods, and its target does not have them. */
    static class Repositories {
        @Bean
        Repository repository() {
            ProxyFactory factory = new ProxyFactory(new Object());
            factory.addInterface(Repository.class);
            factory.addAdvice((MethodInterceptor) invocation -> null);
            return (Repository) factory.getProxy();
        }
    }

    @Test
    void aMethodThatOnlyAFrameworksProxyImplementsIsRefused() {
        assertThat(apps.refusalOf(Repositories.class)).contains("Repository.save", "no class implements it");
    }

    @Test
    void missingAutoConfigurationIsRefused() {
        assertThat(apps.refusalOf(apps.builder(Plain.class)))
                .contains("@LeaderOnly", "Plain.job", "baton.election.enabled=false");
        assertThat(apps.with("baton.enabled", false).refusalOf(Plain.class)).contains("baton.enabled=false");
    }

    @Test
    void autoConfigurationCoversAContextThatBootDidNotMake() {
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            context.register(Final.class, Apps.BatonAlone.class);
            assertThatThrownBy(context::refresh).rootCause().hasMessageContaining("it is final");
        }
    }

    static class Named {
        @LeaderOnly("${job.election}")
        void job() {}
    }

    @Test
    void anUnusableElectionNameIsRefused() {
        assertThat(apps.refusalOf(Named.class)).contains("job.election");
        assertThat(apps.with("job.election", "a/b").refusalOf(Named.class)).contains("without a slash");
        assertThat(apps.with("job.election", "..").refusalOf(Named.class)).contains("Illegal path");
    }

    @Test
    void anElectionThatAppearsAfterStartUpIsRefused() {
        ConfigurableApplicationContext app = apps.start();
        assertThatThrownBy(() -> app.getBeanFactory().createBean(Plain.class))
                .rootCause()
                .hasMessageContaining("add it to baton.election.names");
    }
}
