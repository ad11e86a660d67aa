package dev.baton.spring.internal.routes;

import dev.baton.registry.Endpoint;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.session.InvalidInputException;
import dev.baton.spring.internal.config.BatonProperties;
import dev.baton.spring.internal.config.PropertyChecks;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** Works out what the application registers, from {@code baton.route.*} and its web server's settings. */
record OwnRoute(BatonProperties.Route options, Environment environment) {
    private static final Set<String> EVERY_INTERFACE = Set.of("0.0.0.0", "::", "[::]", "::0", "0:0:0:0:0:0:0:0");

    ServiceDescriptor descriptor() {
        String given = PropertyChecks.stripped(options.service());
        String id = given != null ? given : PropertyChecks.stripped(environment.getProperty("spring.application.name"));
        if (id == null) {
            throw new InvalidInputException(
                    "The route has no name: set baton.route.service or spring.application.name");
        }
        String path = PropertyChecks.stripped(options.path());
        String token = PropertyChecks.stripped(options.accessToken());
        return PropertyChecks.named("baton.route", () -> {
            ServiceDescriptor named = ServiceDescriptor.of(id);
            ServiceDescriptor placed = path == null ? named : named.withRoutePath(path);
            return token == null ? placed : placed.withAccessToken(token);
        });
    }

    /** Only once the web server is up, since its port may be chosen at random. */
    Endpoint endpoint() {
        String host = host();
        int port = port();
        String id = PropertyChecks.stripped(options.instanceId());
        Map<String, String> metadata = new LinkedHashMap<>(options.metadata());
        metadata.replaceAll((key, value) -> value.strip());
        return PropertyChecks.named("baton.route", () -> {
            Endpoint endpoint = Endpoint.of(host, port)
                    .withSecure(secure())
                    .withWeight(options.weight())
                    .withMetadata(metadata);
            return id == null ? endpoint : endpoint.withId(id);
        });
    }

    private String host() {
        String given = PropertyChecks.stripped(options.host());
        if (given != null) {
            if (EVERY_INTERFACE.contains(given)) {
                throw new InvalidInputException("baton.route.host is " + given + ", which no caller can reach");
            }
            return given;
        }
        String bound = PropertyChecks.stripped(environment.getProperty("server.address"));
        return bound != null && !EVERY_INTERFACE.contains(bound) ? bound : machineAddress();
    }

    private static String machineAddress() {
        try {
            InetAddress address = InetAddress.getLocalHost();
            if (address.isLoopbackAddress()) {
                throw new InvalidInputException("Set baton.route.host: this machine's name leads to "
                        + address.getHostAddress() + ", which other machines cannot reach");
            }
            return address.getHostAddress();
        } catch (UnknownHostException e) {
            throw new InvalidInputException("Set baton.route.host: this machine's name has no address", e);
        }
    }

    private int port() {
        // Boot 3 and 4 announce the web server with different classes, but both set this property.
        Integer port =
                options.port() != null ? options.port() : environment.getProperty("local.server.port", Integer.class);
        if (port == null) {
            throw new InvalidInputException("Set baton.route.port: the application has no embedded web server");
        }
        return port;
    }

    /** By Boot's own rule: any {@code server.ssl} property turns TLS on, unless it is disabled. */
    private boolean secure() {
        if (options.secure() != null) {
            return options.secure();
        }
        Binder binder = Binder.get(environment);
        Map<String, String> ssl = binder.bind("server.ssl", Bindable.mapOf(String.class, String.class))
                .orElse(Map.of());
        return binder.bind("server.ssl.enabled", Boolean.class).orElse(!ssl.isEmpty());
    }
}
