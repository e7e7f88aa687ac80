package io.fiberboot.autoconfigure;

import io.fiberboot.fiber.FiberRejectedException;
import io.fiberboot.internal.carrier.Caller;
import io.fiberboot.internal.carrier.RuntimeManager;
import io.fiberboot.internal.support.RequestThreads;
import java.util.function.UnaryOperator;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.task.SimpleAsyncTaskExecutorBuilder;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/**
 * Spring Boot's executor for virtual threads, except that what a request hands to it runs on a fiber at the request's
 * priority. Spring GraphQL calls its handlers that way, and on plain virtual threads their priorities would order nothing.
 */
@SuppressWarnings("serial") // Spring's executor is serialisable only as long as it is not configured.
final class RequestTaskExecutor extends SimpleAsyncTaskExecutor {
    private static final Log log = LogFactory.getLog(RequestTaskExecutor.class);

    private static final String BEAN_NAME = "applicationTaskExecutor";
    private static final String BOOTS_METHOD = "applicationTaskExecutorVirtualThreads";

    private final LongLivedTasks notDrained;

    RequestTaskExecutor(SimpleAsyncTaskExecutorBuilder settings, SchedulerFactory schedulers) {
        this.notDrained = schedulers.longLivedTasks();
        settings.configure(this);
    }

    /** Leaves alone an executor that the application has declared, and Spring Boot's pool of platform threads. */
    static void replaceBoots(BeanDefinitionRegistry beans) {
        BeanDefinition boots = beans.containsBeanDefinition(BEAN_NAME) ? beans.getBeanDefinition(BEAN_NAME) : null;
        if (boots != null && BOOTS_METHOD.equals(boots.getFactoryMethodName())) {
            RootBeanDefinition own = new RootBeanDefinition(RequestTaskExecutor.class);
            own.setLazyInit(boots.isLazyInit());
            beans.removeBeanDefinition(BEAN_NAME);
            beans.registerBeanDefinition(BEAN_NAME, own);
        }
    }

    /** As before, no task is refused, and {@code spring.task.execution.shutdown} says whether one is waited for. */
    @Override
    protected void doExecute(Runnable task) {
        RuntimeManager manager = Caller.manager();
        if (manager == null || !RequestThreads.all().contains(Thread.currentThread())) {
            super.doExecute(task);
            return;
        }
        try {
            notDrained.add(manager.fiber()
                    .name(nextThreadName())
                    .required()
                    .inheritingThreadLocals()
                    .priority(Caller.attributes().priority())
                    .decorator(UnaryOperator.identity())
                    .spawn(() -> run(task)));
        } catch (FiberRejectedException shutDown) {
            super.doExecute(task);
        }
    }

    /** What the task hands on in its turn is the request's work too. */
    private void run(Runnable task) {
        var _ = RequestThreads.enter();
        try {
            task.run();
        } catch (RuntimeException | Error failure) {
            log.error("A task of " + BEAN_NAME + " failed", failure);
        } finally {
            RequestThreads.leave();
        }
    }
}
