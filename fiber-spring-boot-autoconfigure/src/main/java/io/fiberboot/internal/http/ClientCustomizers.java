package io.fiberboot.internal.http;

import java.io.IOException;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.http.client.ClientHttpRequestInitializer;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestTemplate;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientRequestException;
import reactor.core.publisher.Mono;

/**
 * Registers the customizers through which Spring Boot's builders and HTTP interfaces send the {@link PeerHeaders}. Their
 * interfaces have other packages in Boot 4, so they are implemented by name.
 */
public final class ClientCustomizers implements ImportBeanDefinitionRegistrar {
    private final BeanFactory beans;
    private final ClassLoader loader;

    ClientCustomizers(BeanFactory beans, ClassLoader loader) {
        this.beans = beans;
        this.loader = loader;
    }

    @Override
    public void registerBeanDefinitions(AnnotationMetadata importer, BeanDefinitionRegistry registry) {
        register(registry, "RestClientCustomizer", Blocking::customize, "web.client", "restclient");
        register(registry, "RestTemplateCustomizer", Blocking::customize, "web.client", "restclient");
        if (ClassUtils.isPresent("org.springframework.web.reactive.function.client.WebClient", loader)) {
            register(registry, "WebClientCustomizer", Reactive::customize, "web.reactive.function.client", "webclient");
        }
    }

    private void register(
            BeanDefinitionRegistry registry, String name, BiConsumer<Peers, Object> customizer, String... packages) {
        for (String place : packages) {
            String className = "org.springframework.boot." + place + "." + name;
            if (ClassUtils.isPresent(className, loader)) {
                Class<?> type = ClassUtils.resolveClassName(className, loader);
                RootBeanDefinition definition = new RootBeanDefinition(type);
                definition.setInstanceSupplier(() -> implement(type, customizer, beans.getBean(Peers.class)));
                registry.registerBeanDefinition("fiber" + name, definition);
                return;
            }
        }
    }

    private static Object implement(Class<?> type, BiConsumer<Peers, Object> customizer, Peers peers) {
        BiConsumer<Peers, Object> action = peers.isEmpty() ? (_, _) -> {} : customizer;
        try {
            MethodType signature = MethodType.methodType(void.class, Object.class, Object.class);
            return MethodHandleProxies.asInterfaceInstance(
                    type,
                    MethodHandles.publicLookup()
                            .findVirtual(BiConsumer.class, "accept", signature)
                            .bindTo(action)
                            .bindTo(peers));
        } catch (ReflectiveOperationException impossible) {
            throw new LinkageError("BiConsumer.accept", impossible);
        }
    }

    private static final class Blocking {
        /** Adds an initializer, as an interceptor would have each body buffered. */
        static void customize(Peers peers, Object client) {
            ClientHttpRequestInitializer initializer = request -> {
                if (peers.contains(request.getURI())) {
                    try {
                        boolean isTold = Redirects.allowHeaders(request, Peers.hostOf(request.getURI()));
                        PeerHeaders.write(isTold ? request.getHeaders()::set : (_, _) -> {});
                    } catch (IOException late) {
                        throw new ResourceAccessException(String.valueOf(late.getMessage()), late);
                    }
                }
            };
            if (client instanceof RestTemplate template) {
                template.getClientHttpRequestInitializers().add(initializer);
            } else {
                ((RestClient.Builder) client).requestInitializer(initializer);
            }
        }
    }

    private static final class Reactive {
        /** The filter comes first, as the subscriber's thread may not be the one that runs those after it. */
        static void customize(Peers peers, Object builder) {
            ((WebClient.Builder) builder)
                    .filters(filters -> filters.addFirst((request, next) -> {
                        if (!peers.contains(request.url())) {
                            return next.exchange(request);
                        }
                        Map<String, String> headers = new HashMap<>();
                        try {
                            PeerHeaders.write(headers::put);
                        } catch (IOException late) {
                            return Mono.error(new WebClientRequestException(
                                    late, request.method(), request.url(), request.headers()));
                        }
                        return next.exchange(with(headers, request))
                                .contextWrite(context -> context.put(Peers.class, peers));
                    }));
        }

        /** Only the body's inserter sees the connector's request, and outlasts a load balancer's copy of this one. */
        private static ClientRequest with(Map<String, String> headers, ClientRequest request) {
            return ClientRequest.from(request)
                    .body((message, context) -> {
                        if (Redirects.allowHeaders(message, Peers.hostOf(request.url()))) {
                            message.getHeaders().setAll(headers);
                        }
                        return request.body().insert(message, context);
                    })
                    .build();
        }
    }
}
