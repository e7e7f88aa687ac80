package io.fiberboot.internal.transaction;

import io.fiberboot.annotation.FiberAsync;
import io.fiberboot.internal.declaration.Declaration;
import org.aopalliance.aop.Advice;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.config.TransactionManagementConfigUtils;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** What kinds of transaction a context has. Spring's transaction module is optional: test {@link #PRESENT} first. */
public final class Transactions {
    public static final boolean PRESENT = ClassUtils.isPresent(
            "org.springframework.transaction.interceptor.TransactionInterceptor", FiberAsync.class.getClassLoader());

    private static final String REACTIVE_CURE = "Remove afterCommit and make the call when the transaction has "
            + "completed, such as in doOnSuccess outside it.";

    private Transactions() {}

    /** Tells whether the advice is the one that begins and ends transactions. */
    public static boolean isAdvice(Advice advice) {
        return advice instanceof TransactionInterceptor;
    }

    /** Guards the managers that no post-processor has seen: early ones, registered ones and those of a parent. */
    public static void guardExistingManagers(ListableBeanFactory beans) {
        BeanFactoryUtils.beansOfTypeIncludingAncestors(beans, PlatformTransactionManager.class, false, false)
                .values()
                .forEach(CancellationVeto::addTo);
    }

    /** Returns the name that the method's transaction will have in AspectJ mode, or null if it has no such one. */
    public static @Nullable String wovenInto(Declaration declaration, ListableBeanFactory beans) {
        boolean woven = beans.containsBean(TransactionManagementConfigUtils.TRANSACTION_ASPECT_BEAN_NAME)
                && new AnnotationTransactionAttributeSource(false)
                        .hasTransactionAttribute(declaration.method(), declaration.targetClass());
        return woven ? ClassUtils.getQualifiedMethodName(declaration.method(), declaration.targetClass()) : null;
    }

    /**
     * Tells whether the caller of an {@code afterCommit} method may be in a reactive transaction. That is held in a
     * subscriber's context, which a plain call cannot reach. Throws if the context has no other kind.
     */
    public static boolean mayBeReactive(Declaration declaration, ListableBeanFactory beans) {
        boolean reactive = has(ReactiveTransactionManager.class, beans);
        if (reactive && !has(PlatformTransactionManager.class, beans)) {
            throw declaration.mistake(
                    "has afterCommit, and this application's transactions are reactive, which a call cannot see",
                    REACTIVE_CURE);
        }
        return reactive;
    }

    /** Tells whether the calling thread is in a transaction, be it only that of a listener container's own channel. */
    public static boolean isAnyOpen() {
        return !TransactionSynchronizationManager.getResourceMap().isEmpty();
    }

    /** Throws if the calling thread is running a Reactor pipeline or a coroutine. */
    public static void refuseReactiveCaller(Declaration declaration) {
        boolean reactive = StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .anyMatch(name -> name.startsWith("reactor.core.") || name.startsWith("kotlin.coroutines.")));
        if (reactive) {
            throw new IllegalStateException(declaration + " has afterCommit but is called from reactive code, whose "
                    + "transaction it cannot see. " + REACTIVE_CURE);
        }
    }

    private static boolean has(Class<?> type, ListableBeanFactory beans) {
        return BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type, true, false).length > 0;
    }
}
