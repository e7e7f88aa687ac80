package io.fiberboot.internal.aop;

import io.fiberboot.annotation.FiberPropertiesCustomizer;
import io.fiberboot.annotation.FiberSchedulers;
import io.fiberboot.internal.context.CallerContext;
import java.util.List;
import java.util.Objects;
import org.springframework.aop.interceptor.AsyncUncaughtExceptionHandler;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.scheduling.annotation.AsyncConfigurer;

/** The beans that take part in every call. */
record FiberAsyncBeans(
        FiberSchedulers schedulers,
        CallerContext callerContext,
        List<FiberPropertiesCustomizer> customizers,
        List<FiberAsyncObserver> observers,
        AsyncUncaughtExceptionHandler exceptionHandler) {

    static FiberAsyncBeans in(BeanFactory beans) {
        return new FiberAsyncBeans(
                beans.getBean(FiberSchedulers.class),
                beans.getBean(CallerContext.class),
                beans.getBeanProvider(FiberPropertiesCustomizer.class)
                        .orderedStream()
                        .toList(),
                beans.getBeanProvider(FiberAsyncObserver.class).orderedStream().toList(),
                exceptionHandler(beans));
    }

    /** Prefers the handler that {@code @Async} methods use, so that moving a method does not move its failures. */
    private static AsyncUncaughtExceptionHandler exceptionHandler(BeanFactory beans) {
        return beans.getBeanProvider(AsyncConfigurer.class)
                .orderedStream()
                .map(AsyncConfigurer::getAsyncUncaughtExceptionHandler)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(() -> beans.getBeanProvider(AsyncUncaughtExceptionHandler.class)
                        .getIfUnique(LoggingExceptionHandler::new));
    }
}
