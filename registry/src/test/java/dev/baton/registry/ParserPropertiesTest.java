package dev.baton.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.registry.internal.admin.SettingsNode;
import dev.baton.registry.internal.model.Instance;
import dev.baton.registry.internal.model.InstanceJson;
import dev.baton.registry.internal.model.Json;
import dev.baton.registry.internal.model.RegistryOptions;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.recipe.Names;
import dev.baton.session.internal.wire.Request;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.common.PathUtils;
import org.apache.zookeeper.data.Stat;

class ParserPropertiesTest {
    private static final String PATH = "/services/orders/a";
    private static final String TOKEN = "s3cret";
    private static final List<String> ODD_VALUES = List.of(
            "null",
            "true",
            "-1",
            "1e999",
            "99999999999999999999",
            "0.5",
            "\"\"",
            "\" \"",
            "\"\\ud800\"",
            "[]",
            "{}",
            "{\"a\":1,\"A\":\"2\"}",
            "{\"format\":9}",
            "\"" + "x".repeat(300) + "\"",
            "[".repeat(2000));
    private static final Instance SAMPLE = new Instance(
            ServiceDescriptor.of("orders")
                    .withAccessToken(TOKEN)
                    .withRoutePath("/o")
                    .withMetadata("k", "v"),
            Endpoint.of("a", 80).withId("a").withMetadata("zone", "eu"),
            7);

    static RegistryOptions options(boolean spring) {
        return new RegistryOptions(
                "/services", "/o", "/s", "/t", CreateMode.EPHEMERAL, -1, spring, Duration.ZERO, Duration.ZERO, 1);
    }

    @Provide
    Arbitrary<String> names() {
        Arbitrary<String> anyCharacter = Arbitraries.integers()
                .between(0, Character.MAX_CODE_POINT)
                .filter(c -> Character.getType(c) != Character.SURROGATE)
                .map(Character::toString);
        return Arbitraries.oneOf(
                        Arbitraries.of("%", "2", "F", "f", "E", ".", "/", " ", "订", "🚀", "\0", "\uFFFD"), anyCharacter)
                .list()
                .ofMinSize(1)
                .ofMaxSize(8)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "1")
    void anyNameBecomesOneLegalNodeNameAndComesBack(@ForAll("names") String name) {
        String node = Names.encode(name);

        PathUtils.validatePath("/" + node);
        assertThat(node).doesNotContain("/");
        assertThat(Names.decode(node)).isEqualTo(name);
    }

    @Property(seed = "2")
    void aNodeNameIsRefusedUnlessItIsTheOnlyOneForItsName(@ForAll("names") String text) {
        String node = text.replaceAll("[^%2FfE. 订]", "C3");
        if (node.equals(".") || node.equals("..")) {
            return;
        }
        try {
            assertThat(Names.encode(Names.decode(node))).isEqualTo(node);
        } catch (InvalidInputException refused) {
            assertThat(node).containsPattern("%[0-9A-F]{2}");
        }
    }

    @Property(seed = "3", tries = 300)
    void anInstanceSurvivesItsRecord(@ForAll("names") String text, @ForAll boolean flag, @ForAll boolean spring) {
        String name = "x" + text + "x";
        Instance instance = new Instance(
                ServiceDescriptor.of(name)
                        .withRoutePath(name)
                        .withAccessToken(text)
                        .withMetadata(name, text),
                Endpoint.of(flag ? "::1" : "a.example", 1)
                        .withId(name)
                        .withSecure(flag)
                        .withDraining(spring != flag)
                        .withWeight(0)
                        .withMetadata(name, text),
                42);
        RegistryOptions options = options(spring);
        byte[] record = InstanceJson.write(instance, "me", 9, options);

        assertThat(InstanceJson.read(options.instancePath(instance.key()), record))
                .isEqualTo(instance);
        assertThat(InstanceJson.stamp(record)).isEqualTo(new InstanceJson.Stamp("me", 9, false));
    }

    @Property(seed = "4")
    void randomBytesAreRefusedByEveryReader(@ForAll byte[] data) {
        assertThatThrownBy(() -> InstanceJson.read(PATH, data)).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> RouteDelta.fromJson(new String(data, UTF_8)))
                .isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> settings(data)).isInstanceOf(IncompatibleException.class);
        assertThat(InstanceJson.stamp(data)).isEqualTo(InstanceJson.Stamp.NONE);
    }

    @Property(seed = "5", tries = 2000)
    void aDamagedRecordIsReadOrRefusedWithoutShowingItsToken(@ForAll long seed) {
        Random random = new Random(seed);
        String ours = new String(InstanceJson.write(SAMPLE, "me", 9, options(true)), UTF_8);
        byte[] record = damage(random.nextBoolean() ? ours : ours.replace("\"baton\"", "\"other\""), random);
        String delta = new RouteDelta(
                        "c.0", "c.1", "0", List.of(new InstanceChange(InstanceChange.Type.UPDATE, SAMPLE)))
                .toJson();

        readOrRefused(() -> InstanceJson.read(PATH, record));
        assertThat(InstanceJson.stamp(record).since()).isBetween(0L, Json.LATEST_MILLIS);
        readOrRefused(() -> RouteDelta.fromJson(new String(damage(delta, random), UTF_8)));
        readOrRefused(() -> settings(damage("{\"format\":1,\"values\":{\"a\":\"b\"}}", random)));
    }

    @Property(seed = "6", tries = 100)
    void anotherLibrarysPayloadCostsNoInstanceWhateverItsText(@ForAll("payloadTexts") String text) {
        String start = "{\"address\":\"a\",\"port\":80,\"payload\":";
        byte[] plain = (start + text + "}").getBytes(UTF_8);
        // Half of a surrogate pair in a name is not JSON that Jackson reads.
        String name = text.replace("\\ud", "ud");
        byte[] fields = (start + "{" + name + ":1,\"note\":" + text + ",\"zone\":\"eu\"}}").getBytes(UTF_8);

        assertThat(InstanceJson.read(PATH, plain).endpoint().address()).isEqualTo("a:80");
        assertThat(InstanceJson.read(PATH, fields).endpoint().metadata()).containsEntry("zone", "eu");
    }

    @Provide
    Arbitrary<String> payloadTexts() {
        return Arbitraries.of("a", " ", "\\ud83d", "\\ude80", "\\n", "x".repeat(300))
                .list()
                .ofMaxSize(3)
                .map(parts -> '"' + String.join("", parts) + '"');
    }

    private static ServiceSettings settings(byte[] data) {
        return new SettingsNode(PackageAccess.API, "orders", "/t/orders")
                .of(Optional.of(new Request.Node(data, new Stat())));
    }

    private static void readOrRefused(Supplier<Object> reader) {
        try {
            assertThat(reader.get().toString()).doesNotContain(TOKEN);
        } catch (InvalidInputException | IncompatibleException | LimitExceededException refused) {
            assertThat(refused.getMessage()).isNotBlank().doesNotContain(TOKEN);
        }
    }

    /** Gives one field another value, or breaks the text itself. */
    private static byte[] damage(String json, Random random) {
        byte[] bytes = json.getBytes(UTF_8);
        switch (random.nextInt(4)) {
            case 0 -> bytes = Arrays.copyOf(bytes, random.nextInt(bytes.length));
            case 1 -> bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            default -> {
                List<Integer> fields = Pattern.compile("\":")
                        .matcher(json)
                        .results()
                        .map(field -> field.end())
                        .toList();
                int at = fields.get(random.nextInt(fields.size()));
                String value = ODD_VALUES.get(random.nextInt(ODD_VALUES.size()));
                bytes = (json.substring(0, at) + value + ",\"was\":" + json.substring(at))
                        .replace("\"was\":\"" + TOKEN + "\"", "\"was\":\"\"")
                        .getBytes(UTF_8);
            }
        }
        return bytes;
    }
}
