package io.fiberboot.internal.http;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.hc.client5.http.impl.DefaultHttpRequestRetryStrategy;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.io.HttpClientConnectionManager;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.http.client.HttpComponentsClientHttpRequestFactoryBuilder;
import org.springframework.util.ClassUtils;

/** Puts a gate in front of each of Apache HttpClient's pools that is a bean, or that Spring Boot builds. */
public final class ApachePostProcessor implements BeanPostProcessor {
    /** Boot 4 has it in a jar of its own. */
    private static final boolean HAS_BUILDERS = ClassUtils.isPresent(
            "org.springframework.boot.http.client.HttpComponentsClientHttpRequestFactoryBuilder",
            ApachePostProcessor.class.getClassLoader());

    private final BooleanSupplier isGated;
    private final Supplier<Peers> peers;
    private final List<PoolListener> listeners = new CopyOnWriteArrayList<>();

    /** Takes what gives the settings, which cannot be read yet. */
    public ApachePostProcessor(BooleanSupplier isGated, Supplier<Peers> peers) {
        this.isGated = isGated;
        this.peers = peers;
    }

    /** Has a listener hear of the pools that exist, and of those to come. */
    public void addListener(PoolListener listener) {
        listeners.add(listener);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        // The target of a scoped proxy comes here by itself.
        if (bean instanceof HttpClientConnectionManager pool && !(bean instanceof ScopedObject)) {
            return gate(pool, true);
        }
        if (HAS_BUILDERS && bean instanceof HttpComponentsClientHttpRequestFactoryBuilder builder) {
            return builder.withHttpClientCustomizer(this::customize);
        }
        return bean;
    }

    private HttpClientConnectionManager gate(HttpClientConnectionManager pool, boolean keepsClass) {
        // With no gate the proxy still has to correct what peers are told.
        return isGated.getAsBoolean() || !peers.get().isEmpty()
                ? GatedPool.proxy(pool, keepsClass, isGated.getAsBoolean(), peers.get(), listeners)
                : pool;
    }

    /** Runs after the application's customizers. The builder has no getters for what they, or Spring Boot, have set. */
    private void customize(HttpClientBuilder client) {
        DirectFieldAccessor fields = new DirectFieldAccessor(client);
        if (fields.isReadableProperty("connManager")
                && fields.getPropertyValue("connManager") instanceof HttpClientConnectionManager pool) {
            client.setConnectionManager(gate(pool, false));
        }
        if (!peers.get().isEmpty()
                && fields.isReadableProperty("retryStrategy")
                && fields.getPropertyValue("retryStrategy") == null) {
            client.setRetryStrategy(new NoRetryOfRefusals());
        }
    }

    /** By default the client would sleep and then ask an overloaded peer again, and the caller might never see the 503. */
    private static final class NoRetryOfRefusals extends DefaultHttpRequestRetryStrategy {
        @Override
        public boolean retryRequest(HttpResponse response, int attempts, HttpContext context) {
            HttpRequest request = HttpClientContext.castOrCreate(context).getRequest();
            boolean isRefusal = response.getCode() == HttpStatus.SC_SERVICE_UNAVAILABLE
                    && request != null
                    && request.containsHeader(PeerHeaders.PRIORITY);
            return !isRefusal && super.retryRequest(response, attempts, context);
        }
    }
}
