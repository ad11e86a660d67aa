package dev.baton.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.test.context.TestPropertySource;

/**
 * Gives a Spring test's application a ZooKeeper server of its own, in place of any that the properties name. It also turns
 * Baton on in a test slice. The server needs {@code baton-testkit}, and lives as long as the application's context.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@TestPropertySource(properties = "baton.embedded.enabled=true")
@ImportAutoConfiguration(BatonAutoConfiguration.class)
public @interface EmbeddedZooKeeper {}
