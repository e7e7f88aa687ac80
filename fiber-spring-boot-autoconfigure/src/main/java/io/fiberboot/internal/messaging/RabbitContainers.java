package io.fiberboot.internal.messaging;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageListener;
import org.springframework.amqp.rabbit.batch.BatchingStrategy;
import org.springframework.amqp.rabbit.config.AbstractRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Stands between RabbitMQ's simple and direct containers and those of their listeners that return a future. It gives a
 * batch its {@link BatchSettlement}, and marks each call as one of the {@link Deliveries}.
 */
public final class RabbitContainers implements BeanPostProcessor {

    /** Creates the processor of a context. */
    public RabbitContainers() {}

    /** A container is no bean, and a factory's one customizer is the application's. So the factory gets a proxy. */
    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        if (!(bean instanceof AbstractRabbitListenerContainerFactory<?>)
                || Modifier.isFinal(bean.getClass().getModifiers())) {
            return bean;
        }
        return proxy(bean, call -> {
            Object created = call.proceed();
            if (created instanceof AbstractMessageListenerContainer container) {
                MessageListener listener = container.getMessageListener();
                if (listener != null && listener.isAsyncReplies()) {
                    intercept(container, listener);
                }
            }
            return created;
        });
    }

    /** Takes over the splitting for a listener of single messages, as only then is the number of parts known. */
    private static void intercept(AbstractMessageListenerContainer container, MessageListener listener) {
        DirectFieldAccessor fields = new DirectFieldAccessor(container); // Their getters are protected.
        BatchingStrategy strategy = (BatchingStrategy) requireNonNull(fields.getPropertyValue("batchingStrategy"));
        boolean splits = Boolean.TRUE.equals(fields.getPropertyValue("deBatchingEnabled"))
                && Boolean.FALSE.equals(fields.getPropertyValue("isBatchListener"));
        if (splits) {
            container.setDeBatchingEnabled(false);
        }
        container.setMessageListener((MessageListener) proxy(listener, call -> {
            if (!call.getMethod().getName().startsWith("onMessage") || call.getArguments().length != 2) {
                return call.proceed();
            }
            return ScopedValue.where(Deliveries.ON_CONSUMER, true).call(() -> {
                deliver((ProxyMethodInvocation) call, splits ? strategy : null);
                return null;
            });
        }));
    }

    private static void deliver(ProxyMethodInvocation call, @Nullable BatchingStrategy strategy) throws Throwable {
        Object channel = requireNonNull(call.getArguments()[1]);
        switch (call.getArguments()[0]) {
            case Message whole
            when strategy != null && strategy.canDebatch(whole.getMessageProperties()) -> {
                List<Message> parts = new ArrayList<>();
                strategy.deBatch(whole, parts::add);
                Object shared = proxy(channel, new BatchSettlement(parts));
                for (Message part : parts) {
                    call.invocableClone(part, shared).proceed();
                }
            }
            case List<?> parts ->
                call.invocableClone(parts, proxy(channel, new BatchSettlement(parts)))
                        .proceed();
            case null, default -> call.proceed();
        }
    }

    private static Object proxy(Object target, MethodInterceptor advice) {
        ProxyFactory factory = new ProxyFactory(target);
        factory.setProxyTargetClass(true);
        factory.addAdvice(advice);
        return factory.getProxy();
    }
}
