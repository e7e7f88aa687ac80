package io.fiberboot.internal.http;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.io.HttpClientConnectionManager;
import org.apache.hc.client5.http.io.LeaseRequest;
import org.apache.hc.core5.pool.ConnPoolControl;
import org.apache.hc.core5.pool.PoolStats;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.util.ClassUtils;

/**
 * Stands in front of a connection manager, and lets no more callers through than that has connections, so the waiting
 * happens here. There is a gate for each host and one for the total. With a single line, those who wait for a busy host
 * would hold up those behind them.
 */
public final class GatedPool implements MethodInterceptor {
    /** Beyond so many, the gates of hosts that nobody is calling are dropped. */
    private static final int MOST_IDLE_HOSTS = 256;

    final HttpClientConnectionManager manager;
    final PoolGate total;
    volatile Peers peers = Peers.NONE;
    volatile List<PoolListener> listeners = List.of();

    private final boolean isGated;
    private final ConnPoolControl<HttpRoute> sizes;
    private final Map<HttpRoute, PoolGate> hosts = new ConcurrentHashMap<>();

    @SuppressWarnings("unchecked") // A manager's pool is keyed by what it leases for.
    private GatedPool(HttpClientConnectionManager manager, boolean isGated) {
        this.isGated = isGated;
        this.manager = manager;
        this.sizes = (ConnPoolControl<HttpRoute>) manager;
        this.total = new PoolGate(this::totalSize);
    }

    /** Gives a gate to a manager that belongs to no application context, and so has neither peers nor meters. */
    public static HttpClientConnectionManager proxy(HttpClientConnectionManager manager) {
        return proxy(manager, true, true, Peers.NONE, List.of());
    }

    /**
     * Returns a manager that has a gate, or the same one if it cannot have one. One that has a gate already keeps it.
     *
     * @param keepsClass whether the result must have the manager's class, which takes longer than its interfaces
     * @param isGated false if the proxy is only to correct the {@link PeerHeaders}
     */
    static HttpClientConnectionManager proxy(
            HttpClientConnectionManager manager,
            boolean keepsClass,
            boolean isGated,
            Peers peers,
            List<PoolListener> listeners) {
        GatedPool pool = behind(manager);
        if (pool == null) {
            if (!(manager instanceof ConnPoolControl) || (keepsClass && !canKeepClass(manager))) {
                return manager;
            }
            ProxyFactory factory = new ProxyFactory(manager);
            factory.setProxyTargetClass(keepsClass);
            factory.addAdvice(new GatedPool(manager, isGated));
            factory.setFrozen(true); // Spring then looks the advice up once, and not at each call.
            return proxy((HttpClientConnectionManager) factory.getProxy(), keepsClass, isGated, peers, listeners);
        }
        if (pool.listeners.isEmpty() && pool.peers.isEmpty()) {
            pool.peers = peers;
            pool.listeners = listeners;
        }
        return manager;
    }

    /** Tells whether a proxy can have the manager's class. */
    public static boolean canKeepClass(HttpClientConnectionManager manager) {
        return manager instanceof Advised
                || !Modifier.isFinal(ClassUtils.getUserClass(manager).getModifiers());
    }

    static @Nullable GatedPool behind(@Nullable Object manager) {
        if (manager instanceof Advised proxy) {
            for (Advisor advisor : proxy.getAdvisors()) {
                if (advisor.getAdvice() instanceof GatedPool pool) {
                    return pool;
                }
            }
        }
        return null;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        @Nullable Object[] arguments = call.getArguments();
        String method = call.getMethod().getName();
        if (method.equals("lease") && arguments.length == 4 && arguments[1] instanceof HttpRoute route) {
            // What a timeout of zero means is the pool's own affair.
            return isGated && arguments[2] instanceof Timeout timeout && timeout.isEnabled()
                    ? new Lease(this, (String) arguments[0], route, arguments[3])
                    : new UngatedLease((LeaseRequest) requireNonNull(call.proceed()), peers);
        }
        if (arguments.length > 0 && arguments[0] instanceof GatedEndpoint endpoint) {
            arguments[0] = endpoint.target;
            try {
                return call.proceed();
            } finally {
                if (method.equals("release")) {
                    endpoint.released.run();
                }
            }
        }
        Object result = call.proceed();
        return result instanceof PoolStats stats
                ? withWaiters(stats, arguments.length == 0 ? null : arguments[0])
                : result;
    }

    /** The pool does not see who waits here, so an alert on its pending requests would never ring. */
    private PoolStats withWaiters(PoolStats stats, @Nullable Object route) {
        int waiting = total.gate
                .waiters(0, ticket -> route == null || route.equals(ticket.lease.route))
                .size();
        for (Map.Entry<HttpRoute, PoolGate> host : hosts.entrySet()) {
            waiting += route == null || route.equals(host.getKey())
                    ? host.getValue().gate.waiting()
                    : 0;
        }
        return new PoolStats(stats.getLeased(), stats.getPending() + waiting, stats.getAvailable(), stats.getMax());
    }

    PoolGate gateOf(HttpRoute route) {
        PoolGate gate = hosts.get(route);
        if (gate != null) {
            return gate;
        }
        if (hosts.size() >= MOST_IDLE_HOSTS) {
            // A caller may be about to pass a gate that is dropped. At worst somebody then waits in the pool itself.
            hosts.values().removeIf(PoolGate::isUnused);
        }
        return hosts.computeIfAbsent(
                route, _ -> new PoolGate(() -> Math.min(sizes.getMaxPerRoute(route), totalSize())));
    }

    /** A lax pool has no total, and says 0. */
    private int totalSize() {
        int most = sizes.getMaxTotal();
        return most > 0 ? most : Integer.MAX_VALUE;
    }
}
