package dev.baton.redis.internal;

import dev.baton.session.InvalidInputException;
import io.lettuce.core.RedisURI;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the URIs that users give. No message repeats one, since it may hold a password. */
public final class RedisUris {
    private static final Pattern SCHEME = Pattern.compile("rediss?://", Pattern.CASE_INSENSITIVE);
    private static final Pattern ADDRESS = Pattern.compile("(?:[^@]*@)?([\\w.-]+|\\[[^\\]]+\\])(?::(\\d+)?)?");

    private RedisUris() {}

    public static RedisURI parse(String text) {
        return parse(text, RedisURI.DEFAULT_REDIS_PORT);
    }

    private static RedisURI parse(String text, int defaultPort) {
        String uri = text.strip();
        Matcher scheme = SCHEME.matcher(uri);
        if (!scheme.lookingAt()) {
            throw new InvalidInputException("A Redis URI starts with redis://, or with rediss:// for TLS");
        }
        try {
            URI parsed = new URI(scheme.group().toLowerCase(Locale.ROOT) + uri.substring(scheme.end()));
            // Java finds no host or port in a name with an underscore, such as Docker Compose gives.
            Matcher address = ADDRESS.matcher(String.valueOf(parsed.getRawAuthority()));
            if (parsed.getRawAuthority() != null && address.matches()) {
                return RedisURI.builder(RedisURI.create(parsed))
                        .withHost(address.group(1))
                        .withPort(address.group(2) == null ? defaultPort : Integer.parseInt(address.group(2)))
                        .build();
            }
        } catch (URISyntaxException | IllegalArgumentException e) {
            throw malformed();
        }
        throw malformed();
    }

    private static InvalidInputException malformed() {
        return new InvalidInputException("A Redis URI has the form redis://[[user]:password@]host[:port][/database];"
                + " percent-encode the password, or give it to the builder");
    }

    public static List<RedisURI> parseSeeds(String text) {
        List<RedisURI> seeds = parseAll(text, RedisURI.DEFAULT_REDIS_PORT);
        if (seeds.stream().anyMatch(seed -> seed.getDatabase() != 0)) {
            throw new InvalidInputException("A cluster has only database 0");
        }
        return seeds;
    }

    public static List<RedisURI> parseSentinels(String text) {
        List<RedisURI> sentinels = parseAll(text, RedisURI.DEFAULT_SENTINEL_PORT);
        if (sentinels.stream().map(RedisURI::getDatabase).distinct().count() > 1) {
            throw new InvalidInputException("The sentinels' URIs must all name the same database");
        }
        return sentinels;
    }

    /** The master that the sentinels name. The URIs' database and TLS apply to it, and their passwords do not. */
    public static RedisURI throughSentinels(String masterName, List<RedisURI> sentinels) {
        RedisURI.Builder master = RedisURI.builder()
                .withSentinelMasterId(masterName)
                .withSsl(sentinels.get(0))
                .withDatabase(sentinels.get(0).getDatabase());
        sentinels.forEach(each ->
                master.withSentinel(RedisURI.builder(each).withDatabase(0).build()));
        return master.build();
    }

    private static List<RedisURI> parseAll(String text, int defaultPort) {
        List<RedisURI> all = Arrays.stream(text.split("[,\\r\\n]"))
                .filter(part -> !part.isBlank())
                .map(part -> parse(part, defaultPort))
                .toList();
        if (all.isEmpty()) {
            throw new InvalidInputException("The URI of at least one node is needed");
        }
        if (all.stream().map(RedisURI::isSsl).distinct().count() > 1) {
            throw new InvalidInputException("The URIs must all start with redis://, or all with rediss://");
        }
        return all;
    }
}
