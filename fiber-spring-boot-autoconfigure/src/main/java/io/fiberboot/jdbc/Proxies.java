package io.fiberboot.jdbc;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.stream.Stream;
import org.springframework.util.ClassUtils;

/** Makes proxies with all the interfaces of an object, so that a cast to a vendor's interface still works. */
final class Proxies {
    /** A query makes three proxies, and {@link Proxy#newProxyInstance} would look the class up for each. */
    private static final ClassValue<MethodHandle> CONSTRUCTORS = new ClassValue<>() {
        @Override
        protected MethodHandle computeValue(Class<?> type) {
            Class<?>[] interfaces = ClassUtils.getAllInterfacesForClassAsSet(type).stream()
                    .flatMap(Proxies::implementable)
                    .distinct()
                    .toArray(Class<?>[]::new);
            Object sample = Proxy.newProxyInstance(type.getClassLoader(), interfaces, InvocationHandler::invokeDefault);
            try {
                Constructor<?> constructor = sample.getClass().getConstructor(InvocationHandler.class);
                return MethodHandles.publicLookup()
                        .unreflectConstructor(constructor)
                        .asType(MethodType.methodType(Object.class, InvocationHandler.class));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("No proxy can be made for " + type.getName(), e);
            }
        }
    };

    private Proxies() {}

    static Object like(Object target, InvocationHandler handler) {
        try {
            return (Object) CONSTRUCTORS.get(target.getClass()).invokeExact(handler);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new UndeclaredThrowableException(impossible);
        }
    }

    private static Stream<Class<?>> implementable(Class<?> type) {
        boolean open = Modifier.isPublic(type.getModifiers())
                && !type.isSealed()
                && type.getModule().isExported(type.getPackageName());
        return open ? Stream.of(type) : Stream.of(type.getInterfaces()).flatMap(Proxies::implementable);
    }
}
