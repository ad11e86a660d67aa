package dev.baton.cli.registry;

import static java.util.Objects.requireNonNullElse;

import dev.baton.cli.common.Confirmation;
import dev.baton.cli.common.Connection;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.NodePath;
import dev.baton.cli.common.OutputFormat;
import dev.baton.cli.common.Terminal;
import dev.baton.cli.process.ProcessTree;
import dev.baton.cli.process.UserCommand;
import dev.baton.cli.registry.RouteSection.Route;
import dev.baton.registry.Endpoint;
import dev.baton.registry.Registration;
import dev.baton.registry.RouteEvent;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.RouteTable;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.registry.ServiceRoute;
import dev.baton.session.SessionEvent;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.runtime.Text;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "routes",
        description = "List, watch and edit a route registry.",
        subcommands = {
            RoutesCommand.Listing.class,
            RoutesCommand.Watch.class,
            RoutesCommand.Register.class,
            RoutesCommand.RemoveAddress.class,
            RoutesCommand.Clear.class
        },
        footer = {
            "%nExamples:",
            "  baton routes register /services orders orders-1:8080 -- ./orders",
            "  baton routes list /services"
        })
public final class RoutesCommand {
    /** A command on one registry. */
    abstract static class OnRegistry implements Callable<Integer> {
        @Parameters(
                index = "0",
                paramLabel = "PATH",
                converter = NodePath.class,
                description = "The registry's base path.")
        String path = "";

        @Mixin
        Connection connection = new Connection();
    }

    @Command(
            name = "list",
            description = "Show every service's endpoints.",
            footer = {"%nExample:", "  baton routes list /services --json"})
    static final class Listing extends OnRegistry {
        @Mixin
        OutputFormat format = new OutputFormat();

        @Override
        public Integer call() throws InterruptedException {
            try (SessionManager session = connection.open()) {
                RouteSection section = new RouteSection(path);
                for (ServiceRoute route : RouteRegistry.of(session, path).list(connection.requestTimeout)) {
                    section.entries.add(Route.of(path, route));
                }
                List<String> none = List.of("No routes under " + path);
                format.print(
                        section.entries,
                        () -> section.entries.isEmpty() ? none : section.table().lines());
            }
            return Exit.OK;
        }
    }

    @Command(
            name = "watch",
            description = "Print each route, and then a line for each change.",
            footer = {"%nExample:", "  baton routes watch /services --json"})
    static final class Watch extends OnRegistry {
        /** The route is null once it is removed. */
        record Change(
                String event, String service, @Nullable Route route) {}

        @Mixin
        OutputFormat format = new OutputFormat();

        @Override
        public Integer call() throws InterruptedException {
            BlockingQueue<RouteEvent> events = new LinkedBlockingQueue<>();
            try (SessionManager session = connection.open();
                    RouteTable table = RouteRegistry.of(session, path).watchAll(connection.requestTimeout)) {
                table.addListener(events::add);
                session.addListener(Watch::tellOfOutage);
                while (true) {
                    print(events.take());
                }
            }
        }

        private void print(RouteEvent event) {
            Route route = event.newRoute().map(each -> Route.of(path, each)).orElse(null);
            String endpoints = route == null
                    ? ""
                    : route.endpoints().stream()
                            .map(endpoint -> " " + endpoint.address() + (endpoint.draining() ? " (draining)" : ""))
                            .collect(Collectors.joining(",", ":", ""));
            String type = Text.tag(event.type());
            String line =
                    Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + type + " " + event.serviceId() + endpoints;
            format.print(new Change(type, event.serviceId(), route), () -> List.of(line));
        }

        private static void tellOfOutage(SessionEvent event) {
            switch (event.type()) {
                case SUSPENDED -> Terminal.warn("Cut off from ZooKeeper. Changes will follow once it is back");
                case RESUMED, NEW_SESSION -> Terminal.warn("Connected again");
                default -> {}
            }
        }
    }

    @Command(
            name = "register",
            customSynopsis = "baton routes register PATH SERVICE HOST:PORT [OPTIONS] -- COMMAND...",
            description = {
                "Keep an endpoint registered while a command runs.",
                "Signals and the exit code are passed on. BATON_ACCESS_TOKEN sets the service's access token."
            },
            footer = {
                "%nExample:",
                "  baton routes register /services orders orders-1:8080 --metadata zone=eu -- ./orders"
            })
    static final class Register extends OnRegistry {
        @Parameters(index = "1", paramLabel = "SERVICE", description = "The service's id.")
        String service = "";

        @Parameters(index = "2", paramLabel = "HOST:PORT", description = "Where this instance takes requests.")
        String address = "";

        @Parameters(index = "3..*", arity = "1..*", paramLabel = "COMMAND", description = "What to run.")
        List<String> words = new ArrayList<>();

        @Option(names = "--instance-id", paramLabel = "ID", description = "The instance's id. Default: its address.")
        @Nullable
        String id;

        @Option(
                names = "--route-path",
                paramLabel = "PATH",
                description = "The service's route path, such as /api/orders.")
        @Nullable
        String routePath;

        @Option(names = "--weight", paramLabel = "N", description = "The instance's weight. Default: 1.")
        int weight = 1;

        @Option(names = "--secure", description = "The instance expects TLS.")
        boolean secure;

        @Option(
                names = "--metadata",
                paramLabel = "KEY=VALUE",
                description = "The instance's metadata. May be repeated.")
        Map<String, String> metadata = new LinkedHashMap<>();

        @Override
        public Integer call() throws IOException, InterruptedException {
            Endpoint plain = endpointAt(address);
            Endpoint endpoint = plain.withId(requireNonNullElse(id, plain.id()))
                    .withWeight(weight)
                    .withSecure(secure)
                    .withMetadata(metadata);
            ServiceDescriptor descriptor = descriptor();
            UserCommand command = UserCommand.checked(words);
            try (SessionManager session = connection.open();
                    Registration registration =
                            RouteRegistry.of(session, path).register(descriptor, endpoint, connection.requestTimeout);
                    ProcessTree tree = command.startInForeground(Map.of())) {
                OptionalInt exitCode = tree.waitWhile(() -> registration.state() != Registration.State.SUPERSEDED);
                if (exitCode.isEmpty()) {
                    Terminal.warn(
                            "Another process has registered " + endpoint.id() + ". The command runs on, unregistered");
                    exitCode = tree.waitWhile(() -> true);
                }
                return exitCode.orElseThrow();
            }
        }

        private ServiceDescriptor descriptor() {
            ServiceDescriptor named = ServiceDescriptor.of(service.strip());
            ServiceDescriptor routed = routePath == null ? named : named.withRoutePath(routePath);
            String token =
                    System.getenv().getOrDefault("BATON_ACCESS_TOKEN", "").strip();
            return token.isEmpty() ? routed : routed.withAccessToken(token);
        }
    }

    /** Removes instances, once that is confirmed. */
    abstract static class Removal extends OnRegistry {
        @Mixin
        Confirmation confirmation = new Confirmation();

        @Mixin
        OutputFormat format = new OutputFormat();

        /** Such as "every instance". */
        abstract String whatIsRemoved();

        abstract int remove(RouteRegistry registry) throws InterruptedException;

        @Override
        public final Integer call() throws InterruptedException {
            confirmation.require("remove " + whatIsRemoved() + " from " + path);
            try (SessionManager session = connection.open()) {
                int removed = remove(RouteRegistry.of(session, path));
                format.print(
                        Map.of("removed", removed), () -> List.of("Removed " + Terminal.count(removed, "instance")));
            }
            return Exit.OK;
        }
    }

    @Command(
            name = "remove-address",
            description = {
                "Remove the instances at an address from every route.",
                "A Baton provider that is alive registers again at once."
            },
            footer = {"%nExample:", "  baton routes remove-address /services orders-1:8080 --yes"})
    static final class RemoveAddress extends Removal {
        @Parameters(index = "1", paramLabel = "HOST:PORT", description = "The address.")
        String address = "";

        @Override
        String whatIsRemoved() {
            return "every instance at " + endpointAt(address).address();
        }

        @Override
        int remove(RouteRegistry registry) throws InterruptedException {
            Endpoint endpoint = endpointAt(address);
            return registry.removeAddress(endpoint.host(), endpoint.port(), connection.requestTimeout);
        }
    }

    @Command(
            name = "clear",
            description = {"Remove every instance.", "A Baton provider that is alive registers again at once."},
            footer = {"%nExample:", "  baton routes clear /services --yes"})
    static final class Clear extends Removal {
        @Override
        String whatIsRemoved() {
            return "every instance";
        }

        @Override
        int remove(RouteRegistry registry) throws InterruptedException {
            return registry.clear(connection.requestTimeout);
        }
    }

    private static Endpoint endpointAt(String address) {
        Matcher parts = Pattern.compile("(\\[.*]|[^:]+):(\\d{1,5})").matcher(address.strip());
        if (!parts.matches()) {
            throw Failure.usage(
                    Text.quote(address) + " is not an address. Write HOST:PORT, such as orders-1:8080 or [::1]:8080");
        }
        return Endpoint.of(parts.group(1), Integer.parseInt(parts.group(2)));
    }
}
