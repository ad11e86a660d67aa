package dev.baton.testkit;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.zookeeper.common.X509Exception;
import org.apache.zookeeper.jmx.MBeanRegistry;
import org.apache.zookeeper.jmx.ZKMBeanInfo;
import org.apache.zookeeper.server.auth.ProviderRegistry;
import org.apache.zookeeper.server.auth.X509AuthenticationProvider;
import org.apache.zookeeper.util.ServiceUtils;
import org.jspecify.annotations.Nullable;

/** Everything that ZooKeeper's server reads from static state rather than from its own configuration. */
final class JvmSettings {
    interface Step<T> {
        T run() throws IOException;
    }

    private JvmSettings() {}

    static void prepare(boolean ttlNodes) {
        ServiceUtils.setSystemExitProcedure(ServiceUtils.LOG_ONLY);
        MBeanRegistry.setInstance(NoBeans.INSTANCE);
        ttlNodes(ttlNodes);
    }

    static void ttlNodes(boolean enabled) {
        System.setProperty("zookeeper.extendedTypesEnabled", Boolean.toString(enabled));
    }

    /** Loads the stores into the server's X.509 provider. Left in properties, they would configure clients too. */
    static void useTls(Path keyStore, Path trustStore, String password) throws IOException {
        String provider = ProviderRegistry.AUTHPROVIDER_PROPERTY_PREFIX + "x509";
        with(
                Map.of(
                        provider,
                        X509AuthenticationProvider.class.getName(),
                        "zookeeper.ssl.keyStore.location",
                        keyStore.toString(),
                        "zookeeper.ssl.keyStore.password",
                        password,
                        "zookeeper.ssl.trustStore.location",
                        trustStore.toString(),
                        "zookeeper.ssl.trustStore.password",
                        password),
                () -> {
                    ProviderRegistry.addOrUpdateProvider(provider);
                    return provider;
                });
        try {
            X509AuthenticationProvider loaded = (X509AuthenticationProvider) ProviderRegistry.getProvider("x509");
            loaded.getKeyManager();
            loaded.getTrustManager();
        } catch (X509Exception e) {
            throw new IOException(
                    "Found no key in " + keyStore + " or no trusted certificate in " + trustStore
                            + ". Is the password right?",
                    e);
        }
        System.setProperty("zookeeper.ssl.authProvider", "x509");
    }

    /** Sets properties for just as long as it takes to construct what reads them. */
    static synchronized <T> T with(Map<String, String> properties, Step<T> step) throws IOException {
        Map<String, @Nullable String> before = new HashMap<>();
        properties.forEach((key, value) -> before.put(key, System.setProperty(key, value)));
        try {
            return step.run();
        } finally {
            for (String key : properties.keySet()) {
                String value = before.get(key);
                if (value == null) {
                    System.clearProperty(key);
                } else {
                    System.setProperty(key, value);
                }
            }
        }
    }

    /** The JMX names of two ensembles in one JVM would collide. */
    private static final class NoBeans extends MBeanRegistry {
        static final NoBeans INSTANCE = new NoBeans();

        @Override
        public void register(ZKMBeanInfo bean, ZKMBeanInfo parent) {}

        @Override
        public void unregister(ZKMBeanInfo bean) {}
    }
}
