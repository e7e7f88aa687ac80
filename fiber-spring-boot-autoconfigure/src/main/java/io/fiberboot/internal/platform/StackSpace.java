package io.fiberboot.internal.platform;

import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Makes a stack overflow strike before an operation begins, not between two of its steps, where it would leave a count
 * raised or a waiter linked. Call it before taking something and never before giving it back: the space that was
 * there for a lock is still there for the unlock.
 */
public final class StackSpace {
    /** 32 KB. A first call needs far more than later ones, as it loads classes and links lambdas. */
    private static final int LOCAL_VARIABLES = 4096;

    /*
     * A method with that many local variables, which Java source cannot sensibly declare. The interpreter needs room
     * for them. Compiled code drops them, but still checks that it could fall back to the interpreter: one store a
     * page, where a recursion as deep would cost a thousand calls. The branch gives it a place to fall back from.
     */
    private static final MethodHandle LARGE_FRAME = defineLargeFrame();

    private StackSpace() {}

    /**
     * Returns if the caller's stack has room for any one operation of the runtime.
     *
     * @throws StackOverflowError if it has not
     */
    public static void require() {
        try {
            LARGE_FRAME.invokeExact();
        } catch (Error overflow) {
            throw overflow;
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    private static MethodHandle defineLargeFrame() {
        ClassDesc name = ClassDesc.of(StackSpace.class.getPackageName(), "LargeFrame");
        byte[] bytes = ClassFile.of()
                .build(
                        name,
                        type -> type.withField("never", CD_boolean, ClassFile.ACC_STATIC)
                                .withMethodBody(
                                        "enter",
                                        MTD_void,
                                        ClassFile.ACC_STATIC,
                                        code -> code.getstatic(name, "never", CD_boolean)
                                                .ifThen(StackSpace::useLastVariableAndCall)
                                                .return_()));
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup().defineHiddenClass(bytes, true);
            return lookup.findStatic(lookup.lookupClass(), "enter", MethodType.methodType(void.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name.displayName(), e);
        }
    }

    private static void useLastVariableAndCall(CodeBuilder code) {
        code.iconst_0().istore(LOCAL_VARIABLES - 1).invokestatic(ClassDesc.of("java.lang.System"), "gc", MTD_void);
    }
}
