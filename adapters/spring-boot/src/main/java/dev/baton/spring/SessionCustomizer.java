package dev.baton.spring;

import dev.baton.session.SessionManager;

/**
 * A bean that sets what properties cannot, such as an ACL or a callback executor. Customizers run once, in bean order,
 * after the properties are applied, on the thread that makes the session. For users to implement.
 */
@FunctionalInterface
public interface SessionCustomizer {
    void customize(SessionManager.Builder session);
}
