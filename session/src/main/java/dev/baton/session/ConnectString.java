package dev.baton.session;

import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A connect string as people type it, taken apart. The chroot is empty or an absolute path. */
record ConnectString(List<Server> servers, String chroot) {
    private static final int DEFAULT_PORT = 2181;
    private static final Pattern HOST_AND_PORT = Pattern.compile(
            "(?:\\[(?<address>[0-9a-fA-F:.]+(?:%[\\w.-]+)?)]|(?<name>[\\w.-]+))(?:\\s*:\\s*(?<port>\\d{1,5}))?");
    private static final Pattern BARE_IPV6 = Pattern.compile("[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*");
    private static final Pattern ENDS_LIKE_A_PORT = Pattern.compile(".*:\\d{4,5}");

    record Server(String host, int port) {
        @Override
        public String toString() {
            return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
        }
    }

    static ConnectString parse(String text) {
        if (text.contains("://")) {
            throw new InvalidInputException("A connect string has no scheme: write host:port,host:port/chroot");
        }
        int slash = text.indexOf('/');
        String hosts = slash < 0 ? text : text.substring(0, slash);
        // Not quoted back, since it may hold a password.
        if (text.contains("@")) {
            throw new InvalidInputException(
                    "A connect string takes no credentials: pass them to digest(user, password)");
        }
        List<Server> servers = Arrays.stream(hosts.split(",", -1))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .map(ConnectString::server)
                .toList();
        if (servers.isEmpty()) {
            throw new InvalidInputException("The connect string " + Text.quote(text) + " names no server");
        }
        String chroot = slash < 0 ? "" : text.substring(slash).strip().replaceFirst("/$", "");
        if (chroot.contains(",")) {
            throw new InvalidInputException("The connect string " + Text.quote(text)
                    + " has a comma in its chroot: write the chroot once, at the end");
        }
        return new ConnectString(servers, chroot.isEmpty() ? "" : Paths.checked(chroot));
    }

    private static Server server(String entry) {
        if (BARE_IPV6.matcher(entry).matches()) {
            if (ENDS_LIKE_A_PORT.matcher(entry).matches()) {
                throw new InvalidInputException("The server " + Text.quote(entry)
                        + " may or may not end in a port: put the IPv6 address in brackets, as in [::1]:2181");
            }
            return new Server(entry, DEFAULT_PORT);
        }
        Matcher parts = HOST_AND_PORT.matcher(entry);
        if (!parts.matches()) {
            throw new InvalidInputException(
                    "The server " + Text.quote(entry) + " is not host or host:port; separate servers with commas");
        }
        int port = parts.group("port") == null ? DEFAULT_PORT : Integer.parseInt(parts.group("port"));
        if (port < 1 || port > 65_535) {
            throw new InvalidInputException("The port of " + Text.quote(entry) + " is not between 1 and 65535");
        }
        return new Server(Objects.requireNonNullElse(parts.group("address"), parts.group("name")), port);
    }

    /** The servers in ZooKeeper's own form. The chroot stays out: a handle that has one hides the stats of a multi. */
    String hosts() {
        return servers.stream().map(Server::toString).collect(Collectors.joining(","));
    }
}
