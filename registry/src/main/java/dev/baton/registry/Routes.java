package dev.baton.registry;

import java.util.List;
import java.util.Optional;

/**
 * Routes in memory. No method does I/O, so an answer may be behind the registry. A service without instances has no
 * route.
 *
 * <p>Thread-safe. Not for users to implement.
 */
public interface Routes {
    Optional<ServiceRoute> route(String serviceId);

    /**
     * The route with this whole path. White space and one slash at either end do not count; letter case does. Of several
     * services with one path, the one with the lowest id answers.
     */
    Optional<ServiceRoute> routeByPath(String routePath);

    /** All routes at one moment, in the order of their service ids. Immutable. */
    List<ServiceRoute> routes();

    /** Sixteen hexadecimal digits that are the same wherever the instances are, access tokens aside. */
    String digest();
}
