package io.fiberboot.internal.aop;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.internal.declaration.Declaration;
import io.fiberboot.internal.declaration.Subclassing;
import java.lang.reflect.Method;
import org.springframework.aop.ClassFilter;
import org.springframework.aop.Pointcut;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.core.annotation.AnnotationUtils;

/** Matches the methods that {@link FiberAsync} covers. */
final class FiberMethods extends StaticMethodMatcherPointcut {
    static final Pointcut ALL = new FiberMethods(_ -> true);

    /** Leaves the other classes to the {@link InterfaceProxyCreator}. */
    static final Pointcut OF_SUBCLASSABLE = new FiberMethods(type -> !Subclassing.needsInterfaceProxy(type));

    private FiberMethods(ClassFilter classes) {
        setClassFilter(type -> AnnotationUtils.isCandidateClass(type, FiberAsync.class) && classes.matches(type));
    }

    @Override
    public boolean matches(Method method, Class<?> targetClass) {
        return Declaration.find(method, targetClass).isPresent();
    }
}
