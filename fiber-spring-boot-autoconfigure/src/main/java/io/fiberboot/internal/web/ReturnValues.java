package io.fiberboot.internal.web;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.MethodParameter;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.AsyncHandlerMethodReturnValueHandler;
import org.springframework.web.method.support.HandlerMethodReturnValueHandler;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;

/** Tells a request of the future that its handler has returned. Spring MVC still does all the handling. */
public final class ReturnValues implements BeanPostProcessor {
    /** Creates the post-processor, which serves any number of servers. */
    public ReturnValues() {}

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof RequestMappingHandlerAdapter adapter) {
            List<HandlerMethodReturnValueHandler> custom = new ArrayList<>(List.of(new Observer()));
            custom.addAll(Objects.requireNonNullElse(adapter.getCustomReturnValueHandlers(), List.of()));
            adapter.setCustomReturnValueHandlers(custom);
        }
        return bean;
    }

    /** No interceptor is shown the value, but a handler of this kind is asked about each one. */
    private static final class Observer implements AsyncHandlerMethodReturnValueHandler {
        @Override
        public boolean isAsyncReturnValue(@Nullable Object value, MethodParameter type) {
            Exchange exchange = value instanceof Future<?> ? HandlerScope.current() : null;
            if (exchange != null && value instanceof Future<?> future) {
                exchange.handlerReturned(future);
            }
            return false;
        }

        @Override
        public boolean supportsReturnType(MethodParameter type) {
            return false;
        }

        @Override
        public void handleReturnValue(
                @Nullable Object value, MethodParameter type, ModelAndViewContainer model, NativeWebRequest request) {
            throw new IllegalStateException("This handler supports no type");
        }
    }
}
