package io.fiberboot.web;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.FiberManager;
import io.fiberboot.internal.support.FiberSetupException;
import java.lang.reflect.Method;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.catalina.Context;
import org.apache.catalina.Engine;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleListener;
import org.apache.catalina.connector.Connector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.core.Ordered;
import org.springframework.util.ReflectionUtils;

/**
 * Has Tomcat or Jetty run its tasks on fibers. Their factories are in different packages in Spring Boot 3.5 and 4, and
 * so are known by their methods. It comes last, after the customizer for virtual threads.
 *
 * @hidden
 */
public final class ServerCustomizer implements WebServerFactoryCustomizer<WebServerFactory>, Ordered {
    private final Executor executor;
    private volatile @Nullable String server;

    /** Takes the manager, and whether any request but a probe may be above zero. Both are first asked for with a task. */
    public ServerCustomizer(Supplier<FiberManager> manager, BooleanSupplier mayBeUrgent) {
        this.executor = new ServerExecutor(manager, mayBeUrgent);
    }

    /** Returns {@code tomcat} or {@code jetty} once a server has been set up, and otherwise null. */
    public @Nullable String server() {
        return server;
    }

    /** Returns the error for a server that cannot be set up. */
    public static FiberSetupException unsupported(String server) {
        return new FiberSetupException(
                "The setting fiber.web.enabled = 'true' cannot run requests on fibers in " + server + ".",
                "Use a servlet application on an embedded Tomcat or Jetty, or remove the setting.");
    }

    @Override
    public void customize(WebServerFactory factory) {
        if (method(factory, "addContextLifecycleListeners") != null) {
            OnTomcat.install(factory, executor);
            server = "tomcat";
        } else if (method(factory, "getThreadPool") != null) {
            OnJetty.install(factory, executor);
            server = "jetty";
        } else {
            throw unsupported("the server of " + factory.getClass().getName());
        }
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE;
    }

    private static @Nullable Method method(Object factory, String name) {
        return ReflectionUtils.findMethod(factory.getClass(), name, (Class<?>[]) null);
    }

    private static @Nullable Object call(Object factory, String name, Object... arguments) {
        return ReflectionUtils.invokeMethod(requireNonNull(method(factory, name)), factory, arguments);
    }

    private static final class OnTomcat {
        /** By the time that its context starts, the service has all its connectors, and none has begun to listen. */
        static void install(WebServerFactory factory, Executor executor) {
            LifecycleListener listener = event -> {
                if (event.getType().equals(Lifecycle.BEFORE_START_EVENT)
                        && event.getLifecycle() instanceof Context context
                        && context.getParent().getParent() instanceof Engine engine) {
                    for (Connector connector : engine.getService().findConnectors()) {
                        connector.getProtocolHandler().setExecutor(executor);
                    }
                }
            };
            call(factory, "addContextLifecycleListeners", (Object) new LifecycleListener[] {listener});
        }
    }

    private static final class OnJetty {
        /** Jetty's selectors and acceptors stay on the pool's own threads. */
        static void install(WebServerFactory factory, Executor executor) {
            QueuedThreadPool pool =
                    call(factory, "getThreadPool") instanceof QueuedThreadPool own ? own : new QueuedThreadPool();
            pool.setVirtualThreadsExecutor(executor);
            call(factory, "setThreadPool", pool);
        }
    }
}
