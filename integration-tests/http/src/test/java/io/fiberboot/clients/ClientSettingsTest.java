package io.fiberboot.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.fiberboot.http.FiberHttp;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpClient.Redirect;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.description.annotation.AnnotationDescription;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.core5.http.HttpHost;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.HttpComponentsClientHttpRequestFactory;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.service.annotation.GetExchange;

/** What the application has set on its clients holds, and leaks no header. */
class ClientSettingsTest {
    private final Upstream upstream = new Upstream();

    static class WithBuilder {
        static ClientHttpRequestFactoryBuilder<?> builder;

        @Bean
        ClientHttpRequestFactoryBuilder<?> requestFactoryBuilder() {
            return builder;
        }
    }

    interface Inventory {
        @GetExchange("/away/302")
        String get();
    }

    ClientSettingsTest() throws IOException {}

    @AfterEach
    void stop() {
        upstream.close();
    }

    private static Service serviceWith(ClientHttpRequestFactoryBuilder<?> builder) {
        WithBuilder.builder = builder;
        return new Service(WithBuilder.class, Upstream.PEERS);
    }

    private static void get(RestClient client, String url) {
        client.get().uri(url).retrieve().toBodilessEntity();
    }

    private static void get(WebClient.Builder client, String url) {
        client.build().get().uri(url).retrieve().toBodilessEntity().block();
    }

    /** Takes for each request since the last check whether it had a priority. */
    private static void assertTold(Upstream server, Boolean... told) {
        assertThat(server.seen)
                .extracting(seen -> seen.header("Fiber-Priority") != null)
                .containsExactly(told);
        server.seen.clear();
    }

    private void assertRedirectTells(Service service, ClientHttpRequestFactory factory, Boolean... told) {
        RestClient.Builder builder = service.restClient().mutate().requestFactory(factory);
        get(builder.build(), upstream.peer("/away/302"));
        assertTold(upstream, told);

        builder.requestInterceptor((request, body, next) -> next.execute(request, body));
        get(builder.build(), upstream.peer("/away/302"));
        assertTold(upstream, told);
    }

    @Test
    void clientThatTheApplicationConstructsTellsAPeerOnlyIfNoRedirectCanLeak() throws IOException {
        try (Service service = new Service(Service.Plain.class, Upstream.PEERS);
                var following =
                        HttpClient.newBuilder().followRedirects(Redirect.NORMAL).build();
                var plain = HttpClients.createDefault();
                var prioritized = HttpClients.custom()
                        .setConnectionManager(FiberHttp.prioritize(new PoolingHttpClientConnectionManager()))
                        .build()) {
            assertRedirectTells(service, new JdkClientHttpRequestFactory(), true);
            assertRedirectTells(service, new JdkClientHttpRequestFactory(following), false, false);
            assertRedirectTells(service, new SimpleClientHttpRequestFactory(), false, false);
            assertRedirectTells(service, new HttpComponentsClientHttpRequestFactory(plain), false, false);
            assertRedirectTells(service, new HttpComponentsClientHttpRequestFactory(prioritized), true, false);

            WebClient.Builder web = service.context.getBean(WebClient.Builder.class);
            var netty = reactor.netty.http.client.HttpClient.create();
            get(web.clientConnector(new ReactorClientHttpConnector(netty)), upstream.peer("/away/302"));
            assertTold(upstream, true);
            get(
                    web.clientConnector(new ReactorClientHttpConnector(netty.followRedirect(true))),
                    upstream.peer("/away/302"));
            assertTold(upstream, false, false);
        }
    }

    @Test
    void peerWhoseNameAFilterReplacesIsToldAndItsRedirectIsNot() {
        try (Service service = new Service(Service.Plain.class, "fiber.http.peers=inventory")) {
            WebClient.Builder balanced = service.context
                    .getBean(WebClient.Builder.class)
                    .filter((request, next) ->
                            next.exchange(ClientRequest.create(request.method(), URI.create(upstream.peer("/away/302")))
                                    .headers(headers -> headers.addAll(request.headers()))
                                    .body(request.body())
                                    .build()));
            get(balanced, "http://inventory/end");

            assertTold(upstream, true, false);
        }
    }

    @Test
    void redirectSettingOfTheNativeClientHolds() {
        assertBuilderTells(jdk(client -> client.followRedirects(Redirect.NEVER)), true);
        assertBuilderTells(jdk(client -> client.followRedirects(Redirect.ALWAYS)), false, false);
        assertBuilderTells(
                ClientHttpRequestFactoryBuilder.jetty()
                        .withHttpClientCustomizer(client -> client.setFollowRedirects(false)),
                true);
        assertBuilderTells(
                ClientHttpRequestFactoryBuilder.reactor()
                        .withHttpClientCustomizer(client -> client.followRedirect(false)),
                true);
    }

    @Test
    void credentialsOfTheNativeClientStayAtTheirOrigin() {
        var builder = ClientHttpRequestFactoryBuilder.reactor()
                .withHttpClientCustomizer(client -> client.headers(all -> all.set("Authorization", "Bearer test")));
        try (Service service = serviceWith(builder)) {
            get(service.restClient(), upstream.peer("/away/302"));

            assertThat(upstream.seen)
                    .extracting(seen -> seen.header("Authorization"))
                    .containsExactly("Bearer test", null);
        }
    }

    @Test
    void builderThatKnowsNoRedirectSettingStillWorks() {
        assertBuilderTells(ClientHttpRequestFactoryBuilder.of(SimpleClientHttpRequestFactory::new), false, false);
    }

    private static ClientHttpRequestFactoryBuilder<?> jdk(Consumer<HttpClient.Builder> customizer) {
        return ClientHttpRequestFactoryBuilder.jdk().withHttpClientCustomizer(customizer);
    }

    private void assertBuilderTells(ClientHttpRequestFactoryBuilder<?> builder, Boolean... told) {
        try (Service service = serviceWith(builder)) {
            get(service.restClient(), upstream.peer("/away/302"));
            assertTold(upstream, told);
        }
    }

    @Test
    void proxyIsUsed() throws IOException {
        try (Upstream proxy = new Upstream()) {
            HttpHost host = new HttpHost("localhost", proxy.address().getPort());
            for (ClientHttpRequestFactoryBuilder<?> builder : List.of(
                    ClientHttpRequestFactoryBuilder.httpComponents()
                            .withHttpClientCustomizer(client -> client.setProxy(host)),
                    jdk(client -> client.proxy(ProxySelector.of(proxy.address()))))) {
                try (Service service = serviceWith(builder)) {
                    get(service.restClient(), upstream.peer("/away/302"));

                    assertTold(proxy, true, false);
                    assertThat(upstream.seen).isEmpty();
                }
            }
        }
    }

    @Test
    void tlsBundleIsUsed(@TempDir Path folder) throws Exception {
        Path store = folder.resolve("upstream.p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Process keys = new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=localhost",
                        "-ext",
                        "san=dns:localhost",
                        "-storepass",
                        "secret",
                        "-keystore",
                        store.toString())
                .start();
        assertThat(keys.waitFor()).isZero();
        HttpsServer server = HttpsServer.create();
        try (Service service = new Service(
                Service.Plain.class,
                Upstream.PEERS,
                "spring.ssl.bundle.jks.own.keystore.location=" + store.toUri(),
                "spring.ssl.bundle.jks.own.keystore.password=secret",
                "spring.ssl.bundle.jks.own.truststore.location=" + store.toUri(),
                "spring.ssl.bundle.jks.own.truststore.password=secret",
                "spring.http.client.ssl.bundle=own",
                "spring.http.reactiveclient.ssl.bundle=own",
                "spring.http.clients.ssl.bundle=own")) {
            server.setHttpsConfigurator(new HttpsConfigurator(
                    service.context.getBean(SslBundles.class).getBundle("own").createSslContext()));
            try (Upstream secure = new Upstream(server)) {
                get(service.restClient(), secure.peer("/here/302"));
                get(service.context.getBean(WebClient.Builder.class), secure.peer("/here/302"));

                assertTold(secure, true, true, true, true);
                assertThat(leases(service)).isPositive();
            }
        }
    }

    private static long leases(Service service) {
        return service.meters().get("fiber.http.wait").timers().stream()
                .mapToLong(timer -> timer.count())
                .sum();
    }

    @Test
    void groupOfHttpInterfacesIsGatedAndTellsPeersOnly() throws Exception {
        String annotation = "org.springframework.web.service.registry.ImportHttpServices";
        assumeTrue(ClassUtils.isPresent(annotation, null), "Groups came with Spring Boot 4");
        Class<?> group = new ByteBuddy()
                .subclass(Object.class)
                .annotateType(AnnotationDescription.Builder.ofType(
                                Class.forName(annotation).asSubclass(Annotation.class))
                        .define("group", "inventory")
                        .defineTypeArray("types", Inventory.class)
                        .build())
                .make()
                .load(getClass().getClassLoader())
                .getLoaded();
        try (Service service = new Service(
                group,
                Upstream.PEERS,
                "spring.http.serviceclient.inventory.base-url=" + upstream.peer(""),
                "spring.http.serviceclient.inventory.read-timeout=20s")) {
            assertThat(service.context.getBean(Inventory.class).get()).isEqualTo("done");

            assertTold(upstream, true, false);
            assertThat(leases(service)).isEqualTo(2);
        }
    }
}
