package io.fiberboot.internal.http;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder;
import org.springframework.boot.http.client.HttpComponentsClientHttpRequestFactoryBuilder;
import org.springframework.boot.http.client.reactive.ClientHttpConnectorBuilder;
import org.springframework.core.ResolvableType;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.reactive.ClientHttpConnector;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Keeps the {@link PeerHeaders} from other hosts, in the clients that Spring Boot builds. Most of those copy all headers
 * to wherever they are redirected, and the JDK's has no hook to prevent it. So calls to peers go through a twin that
 * follows no redirect. The builders' settings are other classes in Boot 4, hence the proxy and the reflection.
 */
public final class RedirectPostProcessor implements BeanPostProcessor {
    private static final String DONT_FOLLOW = "DONT_FOLLOW";

    private final ConfigurableListableBeanFactory beans;

    /** Creates the processor for the beans of a factory. */
    public RedirectPostProcessor(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        return needsHelp(bean) && !beans.getBean(Peers.class).isEmpty() && promisesNoClass(name) ? proxy(bean) : bean;
    }

    /** A builder of the application's, or one that works by reflection, may ignore or refuse the twin's setting. */
    private static boolean needsHelp(Object bean) {
        String type = bean.getClass().getName();
        return type.startsWith("org.springframework.boot.http.client.")
                && !type.contains("Reflective")
                && (bean instanceof ClientHttpConnectorBuilder
                        || (bean instanceof ClientHttpRequestFactoryBuilder
                                && !(bean instanceof HttpComponentsClientHttpRequestFactoryBuilder)));
    }

    /** Tells whether nobody should expect a certain class of the builder, or of what it builds. */
    private boolean promisesNoClass(String name) {
        ResolvableType declared = beans.containsBeanDefinition(name)
                ? beans.getMergedBeanDefinition(name).getResolvableType()
                : ResolvableType.NONE;
        Class<?> built = declared.getGeneric().toClass();
        return declared.toClass().isInterface() && (built == Object.class || built.isInterface());
    }

    private Object proxy(Object builder) {
        ProxyFactory factory = new ProxyFactory(builder);
        factory.addAdvice((MethodInterceptor) call -> {
            Object result = call.proceed();
            if (result != null && call.getMethod().getName().equals("build")) {
                return withTwin(result, builder, call);
            }
            return result != null && needsHelp(result) ? proxy(result) : result;
        });
        return factory.getProxy(beans.getBeanClassLoader());
    }

    private Object withTwin(Object client, Object builder, MethodInvocation call) {
        Method build = Stream.of(call.getMethod().getDeclaringClass().getMethods())
                .filter(method -> method.getName().equals("build") && method.getParameterCount() == 1)
                .findFirst()
                .orElseThrow();
        Class<?> type = build.getParameterTypes()[0];
        Object settings = call.getArguments().length == 1 && call.getArguments()[0] != null
                ? call.getArguments()[0]
                : invoke(ClassUtils.getMethod(type, "defaults"), null);
        Method redirects = ClassUtils.getMethod(type, "redirects");
        Object never = Stream.of(redirects.getReturnType().getEnumConstants())
                .filter(constant -> constant.toString().equals(DONT_FOLLOW))
                .findFirst()
                .orElseThrow();
        boolean followsNone = never.equals(ReflectionUtils.invokeMethod(redirects, settings))
                || Redirects.of(client) == Redirects.SAFE;
        Hop.Style own = client.getClass().getSimpleName().startsWith("Reactor") ? Hop.Style.STRICT : Hop.Style.BROWSER;
        Hop.Style style = followsNone ? Hop.Style.NONE : own;
        Object direct = invoke(ClassUtils.getMethod(type, "withRedirects", redirects.getReturnType()), settings, never);
        Supplier<Object> twin = SingletonSupplier.of(() -> followsNone ? client : invoke(build, builder, direct));
        Peers peers = beans.getBean(Peers.class);
        return client instanceof ClientHttpRequestFactory factory
                ? new RedirectingRequestFactory(factory, () -> (ClientHttpRequestFactory) twin.get(), style, peers)
                : new RedirectingConnector(
                        (ClientHttpConnector) client, () -> (ClientHttpConnector) twin.get(), style, peers);
    }

    private static Object invoke(Method method, @Nullable Object target, Object... arguments) {
        return requireNonNull(ReflectionUtils.invokeMethod(method, target, arguments));
    }
}
