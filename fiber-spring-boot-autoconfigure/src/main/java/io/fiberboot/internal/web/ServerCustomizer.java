package io.fiberboot.internal.web;

import static java.util.Objects.requireNonNull;

import io.fiberboot.fiber.Fiber;
import io.fiberboot.internal.support.FiberSetupException;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.catalina.Context;
import org.apache.catalina.Engine;
import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleListener;
import org.apache.catalina.connector.Connector;
import org.apache.coyote.UpgradeProtocol;
import org.apache.coyote.http2.Http2Protocol;
import org.apache.tomcat.util.threads.VirtualThreadExecutor;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.web.server.WebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.core.Ordered;
import org.springframework.util.ReflectionUtils;

/**
 * Has Tomcat or Jetty run its tasks on fibers. Their factories are in different packages in Spring Boot 3.5 and 4, and
 * so are known by their methods. It comes last, after the customizer for virtual threads.
 */
public final class ServerCustomizer implements WebServerFactoryCustomizer<WebServerFactory>, Ordered {
    private final ServerExecutor executor;
    private volatile @Nullable Object bootsJettyPool;
    private volatile @Nullable String server;

    /** The supplier is first asked with the server's first task. */
    public ServerCustomizer(Supplier<Requests> requests) {
        this.executor = new ServerExecutor(requests);
    }

    /** Returns {@code tomcat} or {@code jetty} once a server has been set up, and otherwise null. */
    public @Nullable String server() {
        return server;
    }

    /** Returns the server's tasks that have begun and not ended, by their threads. */
    public Map<Thread, Fiber<?>> runningTasks() {
        return executor.running();
    }

    /** Returns a second customizer, by which this one tells a thread pool of the application's from Spring Boot's. */
    public WebServerFactoryCustomizer<WebServerFactory> afterSpringBoots() {
        return new AfterSpringBoots();
    }

    private final class AfterSpringBoots implements WebServerFactoryCustomizer<WebServerFactory>, Ordered {
        @Override
        public void customize(WebServerFactory factory) {
            bootsJettyPool = method(factory, "getThreadPool") == null ? null : call(factory, "getThreadPool");
        }

        /** Spring Boot sets a pool at 0, and one for virtual threads at 1. */
        @Override
        public int getOrder() {
            return 2;
        }
    }

    private static FiberSetupException ownThreads(String server, Object pool) {
        return new FiberSetupException(
                "The application has given " + server + " its own "
                        + pool.getClass().getName()
                        + ", but with fiber.web.enabled = 'true' requests run on fibers and it would not be used.",
                "Remove it, or remove the setting. To limit how many requests run at once, give a route under"
                        + " fiber.web.routes the path /** and a group with that max-concurrency.");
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
            OnJetty.install(factory, executor, bootsJettyPool);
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

    /** Adds an action as a customizer, of the type that the factory's method takes, and behind it others of that type. */
    private static <T> void addCustomizers(
            WebServerFactory factory, String adder, Class<T> target, List<?> others, Consumer<T> action) {
        Class<?> type =
                requireNonNull(method(factory, adder)).getParameterTypes()[0].componentType();
        Object first = Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (_, called, arguments) -> {
            if (called.getDeclaringClass() == Object.class) {
                return called.invoke(action, arguments);
            }
            action.accept(target.cast(arguments[0]));
            return null;
        });
        Object all = Stream.concat(Stream.of(first), others.stream())
                .toArray(length -> (Object[]) Array.newInstance(type, length));
        call(factory, adder, all);
    }

    private static final class OnTomcat {
        /** By the time that its context starts, the service has all its connectors, and none has begun to listen. */
        static void install(WebServerFactory factory, ServerExecutor executor) {
            LifecycleListener listener = event -> {
                if (event.getType().equals(Lifecycle.BEFORE_START_EVENT)
                        && event.getLifecycle() instanceof Context context
                        && context.getParent().getParent() instanceof Engine engine) {
                    context.getPipeline().addValve(new TomcatEnd(executor));
                    for (Connector connector : engine.getService().findConnectors()) {
                        Executor present = connector.getProtocolHandler().getExecutor();
                        // The last is what Spring Boot sets for virtual threads.
                        if (present != null && present != executor && !(present instanceof VirtualThreadExecutor)) {
                            throw ownThreads("Tomcat", present);
                        }
                        connector.getProtocolHandler().setExecutor(executor);
                    }
                }
            };
            call(factory, "addContextLifecycleListeners", (Object) new LifecycleListener[] {listener});
            runAllStreams(factory);
        }

        /**
         * To spare its threads, Tomcat runs 20 streams of a connection and queues the rest in order of arrival. This
         * goes before the application's customizers, so that whatever they set stays.
         */
        private static void runAllStreams(WebServerFactory factory) {
            String getter = method(factory, "getConnectorCustomizers") != null
                    ? "getConnectorCustomizers"
                    : "getTomcatConnectorCustomizers";
            Collection<?> present = (Collection<?>) requireNonNull(call(factory, getter));
            List<?> others = List.copyOf(present);
            present.clear();
            addCustomizers(factory, "addConnectorCustomizers", Connector.class, others, connector -> {
                for (UpgradeProtocol protocol : connector.findUpgradeProtocols()) {
                    if (protocol instanceof Http2Protocol http2) {
                        http2.setMaxConcurrentStreamExecution(Integer.MAX_VALUE);
                    }
                }
            });
        }
    }

    private static final class OnJetty {
        /** Jetty's selectors and acceptors stay on the pool's own threads. */
        static void install(WebServerFactory factory, ServerExecutor executor, @Nullable Object bootsPool) {
            Object present = call(factory, "getThreadPool");
            if (present != null && present != bootsPool) {
                throw ownThreads("Jetty", present);
            }
            QueuedThreadPool pool = present instanceof QueuedThreadPool queued ? queued : new QueuedThreadPool();
            pool.setVirtualThreadsExecutor(executor);
            call(factory, "setThreadPool", pool);
            addCustomizers(factory, "addServerCustomizers", Server.class, List.of(), server -> {
                server.insertHandler(new JettyHandOff(executor));
                server.insertHandler(new JettyEnd(executor));
                server.insertHandler(new JettyClients());
            });
        }
    }
}
