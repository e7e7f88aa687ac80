package io.fiberboot.benchmarks.service;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.Annotation;
import java.lang.classfile.AnnotationElement;
import java.lang.classfile.AnnotationValue;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.attribute.RuntimeVisibleAnnotationsAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Endpoints that all answer with a quote. Each route is a handler method of its own, so their class is generated. */
@RestController
class LightRoutes {
    private static final ClassDesc BASE = ClassDesc.of(LightRoutes.class.getName());
    private static final MethodTypeDesc HANDLER = MethodTypeDesc.of(CD_Object);

    @Autowired
    private Shop.Endpoints endpoints;

    Object answer() {
        return endpoints.quote(42);
    }

    static List<String> paths(int count) {
        return IntStream.range(0, count).mapToObj(route -> "/light/" + route).toList();
    }

    static Class<?> controller(int count) throws IllegalAccessException {
        byte[] code = ClassFile.of().build(ClassDesc.of(LightRoutes.class.getName() + count), type -> {
            type.withFlags(ClassFile.ACC_PUBLIC).withSuperclass(BASE);
            type.withMethodBody(
                    INIT_NAME,
                    MTD_void,
                    ClassFile.ACC_PUBLIC,
                    body -> body.aload(0)
                            .invokespecial(BASE, INIT_NAME, MTD_void)
                            .return_());
            paths(count).forEach(path -> addHandler(type, path));
        });
        return MethodHandles.lookup().defineClass(code);
    }

    private static void addHandler(ClassBuilder type, String path) {
        Annotation mapping = Annotation.of(
                ClassDesc.of(GetMapping.class.getName()),
                AnnotationElement.ofArray("value", AnnotationValue.ofString(path)));
        type.withMethod(
                path.replace("/", ""),
                HANDLER,
                ClassFile.ACC_PUBLIC,
                method -> method.with(RuntimeVisibleAnnotationsAttribute.of(mapping))
                        .withCode(body -> body.aload(0)
                                .invokevirtual(BASE, "answer", HANDLER)
                                .areturn()));
    }
}
