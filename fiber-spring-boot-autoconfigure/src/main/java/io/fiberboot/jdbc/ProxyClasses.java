package io.fiberboot.jdbc;

import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.constant.ConstantDescs.CD_Class;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_Throwable;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.UndeclaredThrowableException;
import java.sql.Connection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ConcurrentReferenceHashMap;

/**
 * Writes a subclass of {@link JdbcProxy} for each class of the driver's or the pool's, with all of its interfaces, so that
 * a cast to a vendor's interface still works. A method reads:
 *
 * <pre>
 * Object call = beginGuarded();  // or what else its CallKind says
 * try { result = target.method(arguments); } catch (Throwable failure) { endGuarded(call, failure); throw failure; }
 * endGuarded(call, null);
 * return (Result) proxyOf(result, Result.class);
 * </pre>
 *
 * The JDK's proxies would box the arguments and go through reflection, for each column of each row. The benchmark
 * {@code database/rows} shows what that costs.
 */
final class ProxyClasses {
    private static final ClassDesc PROXY = describe(JdbcProxy.class);
    private static final MethodType CONSTRUCTOR =
            MethodType.methodType(void.class, Object.class, BorrowedConnection.class, JdbcProxy.class);

    /** A {@link ClassValue} would keep this application's class loader for as long as a container has the driver. */
    private static final Map<Class<?>, MethodHandle> CONSTRUCTORS = new ConcurrentReferenceHashMap<>();

    private ProxyClasses() {}

    static JdbcProxy newProxy(Object target, BorrowedConnection borrowed, @Nullable JdbcProxy parent) {
        MethodHandle constructor = CONSTRUCTORS.get(target.getClass());
        try {
            if (constructor == null) {
                constructor = define(target.getClass());
                CONSTRUCTORS.put(target.getClass(), constructor);
            }
            return (JdbcProxy) constructor.invokeExact(target, borrowed, parent);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable impossible) {
            throw new UndeclaredThrowableException(impossible);
        }
    }

    private static MethodHandle define(Class<?> type) throws ReflectiveOperationException {
        Class<?> base = Connection.class.isAssignableFrom(type) ? ConnectionProxy.class : JdbcProxy.class;
        List<Class<?>> interfaces = ClassUtils.getAllInterfacesForClassAsSet(type).stream()
                .flatMap(ProxyClasses::implementable)
                .distinct()
                .toList();
        ClassDesc name = ClassDesc.of(
                base.getName() + "$$" + ClassUtils.getShortName(type).replaceAll("\\W", "_"));
        byte[] bytes = ClassFile.of().build(name, proxy -> writeClass(proxy, base, interfaces));
        return MethodHandles.lookup()
                .unreflectConstructor(new Loader(type).define(bytes).getConstructors()[0])
                .asType(CONSTRUCTOR.changeReturnType(JdbcProxy.class));
    }

    private static void writeClass(ClassBuilder proxy, Class<?> base, List<Class<?>> interfaces) {
        MethodTypeDesc constructor = CONSTRUCTOR.describeConstable().orElseThrow();
        proxy.withFlags(ACC_PUBLIC | ACC_FINAL)
                .withSuperclass(describe(base))
                .withInterfaceSymbols(
                        interfaces.stream().map(ProxyClasses::describe).toList())
                .withMethodBody(
                        INIT_NAME,
                        constructor,
                        ACC_PUBLIC,
                        code -> loadArguments(code.aload(0), constructor)
                                .invokespecial(describe(base), INIT_NAME, constructor)
                                .return_());
        Set<String> written = new HashSet<>();
        Stream.of(base.getMethods()).forEach(method -> written.add(method.getName() + describe(method)));
        for (Class<?> owner : interfaces) {
            for (Method method : owner.getMethods()) {
                if (!Modifier.isStatic(method.getModifiers()) && written.add(method.getName() + describe(method))) {
                    CallKind kind = CallKind.of(method.getName(), base == ConnectionProxy.class);
                    proxy.withMethodBody(
                            method.getName(),
                            describe(method),
                            ACC_PUBLIC,
                            code -> writeMethod(code, owner, method, kind));
                }
            }
        }
    }

    private static void writeMethod(CodeBuilder code, Class<?> owner, Method method, CallKind kind) {
        Class<?> result = method.getReturnType();
        if (kind == CallKind.DIRECT) {
            callTarget(code, owner, method).return_(TypeKind.from(result));
            return;
        }
        MethodTypeDesc end = MethodTypeDesc.of(CD_void, CD_Object, CD_Throwable);
        int call = code.allocateLocal(TypeKind.REFERENCE);
        int failure = code.allocateLocal(TypeKind.REFERENCE);
        code.aload(0)
                .invokevirtual(PROXY, kind.begin, MethodTypeDesc.of(CD_Object))
                .astore(call);
        Label from = code.newBoundLabel();
        Label to = callTarget(code, owner, method).newBoundLabel();
        code.aload(0).aload(call).aconst_null().invokevirtual(PROXY, kind.end, end);
        if (kind != CallKind.UNWRAP && JdbcProxy.mayNeedProxy(result) && isOpen(result)) {
            code.aload(0)
                    .swap()
                    .ldc(describe(result))
                    .invokevirtual(PROXY, "proxyOf", MethodTypeDesc.of(CD_Object, CD_Object, CD_Class))
                    .checkcast(describe(result));
        }
        code.return_(TypeKind.from(result));
        code.exceptionCatchAll(from, to, code.newBoundLabel()).astore(failure);
        code.aload(0).aload(call).aload(failure).invokevirtual(PROXY, kind.end, end);
        code.aload(failure).athrow();
    }

    private static CodeBuilder callTarget(CodeBuilder code, Class<?> owner, Method method) {
        return loadArguments(code.aload(0).getfield(PROXY, "target", CD_Object), describe(method))
                .invokeinterface(describe(owner), method.getName(), describe(method));
    }

    private static CodeBuilder loadArguments(CodeBuilder code, MethodTypeDesc signature) {
        for (int index = 0; index < signature.parameterCount(); index++) {
            code.loadLocal(TypeKind.from(signature.parameterType(index)), code.parameterSlot(index));
        }
        return code;
    }

    private static Stream<Class<?>> implementable(Class<?> type) {
        return isOpen(type) && !type.isSealed()
                ? Stream.of(type)
                : Stream.of(type.getInterfaces()).flatMap(ProxyClasses::implementable);
    }

    private static boolean isOpen(Class<?> type) {
        return Modifier.isPublic(type.getModifiers()) && type.getModule().isExported(type.getPackageName());
    }

    private static ClassDesc describe(Class<?> type) {
        return ClassDesc.ofDescriptor(type.descriptorString());
    }

    private static MethodTypeDesc describe(Method method) {
        return MethodTypeDesc.of(
                describe(method.getReturnType()),
                Stream.of(method.getParameterTypes())
                        .map(ProxyClasses::describe)
                        .toList());
    }

    /** Sees both the driver's classes and this package's, neither of whose loaders need see the other. */
    private static final class Loader extends ClassLoader {
        private static final List<Class<?>> OURS =
                List.of(JdbcProxy.class, ConnectionProxy.class, BorrowedConnection.class);

        Loader(Class<?> ofDriver) {
            super(ofDriver.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            for (Class<?> ours : OURS) {
                if (ours.getName().equals(name)) {
                    return ours;
                }
            }
            return super.loadClass(name, resolve);
        }

        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }
}
