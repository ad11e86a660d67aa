package dev.baton.spring.internal.methods;

import dev.baton.spring.LeaderOnly;
import dev.baton.spring.Locked;
import dev.baton.spring.internal.methods.BytecodeValues.Derived;
import dev.baton.spring.internal.methods.BytecodeValues.Plain;
import dev.baton.spring.internal.methods.BytecodeValues.Value;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/**
 * Finds calls that would go around the proxy, by reading the bytecode of a bean's class, its supertypes and their inner
 * classes. A call on {@code this} is harmless if it can be reached only from methods that have the same term or lock,
 * directly or through private methods and lambdas.
 */
final class SelfCalls {
    /** What is given a lambda to run it later, or on another thread. */
    private static final Pattern RUNS_LATER = Pattern.compile(
            ".*(Executor|Scheduler|Pool|Future|CompletionStage|TransactionSynchronization).*|java/lang/Thread.*|reactor/.*");

    /**
     * A method that was read.
     *
     * @param signature its name and descriptor
     */
    private record Caller(String className, String signature, boolean isPrivate) {
        @Override
        public String toString() {
            return className.replace('/', '.') + "." + signature.substring(0, signature.indexOf('('));
        }
    }

    /**
     * A call of a method, or a reference to it.
     *
     * @param arguments null for a reference
     * @param escapes whether it is a reference that can outlive its caller
     */
    private record Use(
            Caller caller, String signature, @Nullable List<Value> arguments, AtomicBoolean escapes) {}

    private final AnnotatedMethods methods;
    private final Set<String> supertypes = new HashSet<>();
    /** By name and descriptor, so with the erased forms that a generic supertype calls. */
    private final Map<String, List<AnnotatedMethod>> annotations = new HashMap<>();

    private final Set<String> readClasses = new HashSet<>();
    private final Set<String> declaredSignatures = new HashSet<>();
    private final Set<Caller> overridden = new HashSet<>();
    private final Set<String> calledBySuper = new HashSet<>();
    private final Map<String, List<Use>> usesByTarget = new HashMap<>();
    private final List<Use> usesOnBean = new ArrayList<>();

    private SelfCalls(AnnotatedMethods methods) {
        this.methods = methods;
    }

    static void refuse(Class<?> type, AnnotatedMethods methods) {
        SelfCalls search = new SelfCalls(methods);
        Set<Class<?>> hierarchy = MethodChecks.supertypesOf(type);
        hierarchy.forEach(search::index);
        hierarchy.forEach(each -> search.read(each, Type.getInternalName(each)));
        search.usesOnBean.forEach(search::check);
    }

    private void index(Class<?> type) {
        supertypes.add(Type.getInternalName(type));
        for (Method method : type.getDeclaredMethods()) {
            annotations.putIfAbsent(method.getName() + Type.getMethodDescriptor(method), methods.on(method));
        }
    }

    private void read(Class<?> host, String className) {
        if (!readClasses.add(className)) {
            return;
        }
        try (InputStream bytes = host.getResourceAsStream("/" + className + ".class")) {
            if (bytes == null) {
                throw new IOException("there is no class file");
            }
            new ClassReader(bytes).accept(new ClassSearch(host, className), ClassReader.SKIP_DEBUG);
        } catch (IOException e) {
            throw methods.intercepted()
                    .get(0)
                    .refusal(className + " cannot be searched for calls to it: " + e.getMessage()
                            + ". Add @AllowSelfCalls to do without the search");
        }
    }

    private void check(Use use) {
        for (AnnotatedMethod called : annotations.getOrDefault(use.signature(), List.of())) {
            if (called.kind().isIntercepted()
                    && !called.allowsSelfCalls()
                    && !isHarmless(use, called, use.arguments(), new HashSet<>())) {
                throw called.refusal(use.caller() + " calls it on this, which goes around the proxy. Put the annotation"
                        + " on the caller, or move the method to another bean. If the caller does have the same "
                        + (called.kind() == Kind.LOCKED ? "lock" : "term") + ", mark the method @AllowSelfCalls");
            }
        }
    }

    /** The arguments are those of the annotated method, where they are known in this caller's terms. */
    private boolean isHarmless(Use use, AnnotatedMethod called, @Nullable List<Value> arguments, Set<Caller> seen) {
        Caller caller = use.caller();
        if (overridden.contains(caller) && !calledBySuper.contains(caller.signature())) {
            return true;
        }
        if (use.escapes().get()) {
            return false;
        }
        if (caller.isPrivate()) {
            // One that nothing calls may be a framework's to call.
            List<Use> uses = usesByTarget.get(caller.className() + "." + caller.signature());
            return !seen.add(caller)
                    || (uses != null && uses.stream().allMatch(each -> isHarmless(each, called, null, seen)));
        }
        return supertypes.contains(caller.className())
                && annotations.getOrDefault(caller.signature(), List.of()).stream()
                        .anyMatch(held -> covers(held, called, arguments));
    }

    private static boolean covers(AnnotatedMethod held, AnnotatedMethod called, @Nullable List<Value> arguments) {
        if (held.annotation() instanceof LeaderOnly one && called.annotation() instanceof LeaderOnly other) {
            return one.value().equals(other.value());
        }
        if (!(held.annotation() instanceof Locked one
                && called.annotation() instanceof Locked other
                && one.name().equals(other.name()))) {
            return false;
        }
        if (arguments == null) {
            return one.key().equals(other.key());
        }
        IntFunction<String> passed = index -> arguments.get(index) instanceof Derived derived ? derived.path() : "?";
        return KeyExpression.of(held)
                .map(key -> key.inTermsOf(index -> "#p" + index))
                .equals(KeyExpression.of(called).map(key -> key.inTermsOf(passed)));
    }

    /** Searches a type of the bean's hierarchy, the host, or one of the host's inner classes. */
    private final class ClassSearch extends ClassVisitor {
        private final Class<?> host;
        private final String className;

        ClassSearch(Class<?> host, String className) {
            super(SpringAsmInfo.ASM_VERSION);
            this.host = host;
            this.className = className;
        }

        @Override
        public void visitInnerClass(String name, @Nullable String outer, @Nullable String simpleName, int access) {
            if (name.startsWith(className + "$") && (access & Opcodes.ACC_STATIC) == 0) {
                read(host, name);
            }
        }

        @Override
        public @Nullable MethodVisitor visitMethod(
                int access, String name, String descriptor, @Nullable String generics, String @Nullable [] thrown) {
            if ((access & (Opcodes.ACC_BRIDGE | Opcodes.ACC_ABSTRACT)) != 0) {
                return null;
            }
            boolean isBean = supertypes.contains(className);
            boolean isConstructor = name.equals("<init>");
            Caller caller =
                    new Caller(className, name + descriptor, (access & Opcodes.ACC_PRIVATE) != 0 && !isConstructor);
            if (isBean && !isConstructor && !caller.isPrivate() && !declaredSignatures.add(caller.signature())) {
                overridden.add(caller);
            }
            Value self = isBean ? Plain.BEAN : Plain.UNKNOWN;
            MethodSearch search =
                    new MethodSearch(caller, (access & Opcodes.ACC_STATIC) == 0 ? self : null, descriptor);
            if (!isBean && isConstructor) {
                search.assign(1, Plain.BEAN); // The outer object is the first parameter.
            }
            return search;
        }
    }

    private final class MethodSearch extends BytecodeValues {
        private final Caller caller;

        MethodSearch(Caller caller, @Nullable Value self, String descriptor) {
            super(self, descriptor);
            this.caller = caller;
        }

        @Override
        void call(int opcode, String owner, String signature, Value receiver, List<Value> arguments) {
            if (opcode == INVOKESPECIAL) {
                calledBySuper.add(signature);
            }
            if (RUNS_LATER.matcher(owner).matches()) {
                arguments.forEach(BytecodeValues::escape);
            }
            note(owner, receiver, new Use(caller, signature, arguments, new AtomicBoolean()));
        }

        @Override
        Runnable lambda(Handle target, Value receiver) {
            Use use = new Use(caller, target.getName() + target.getDesc(), null, new AtomicBoolean());
            note(target.getOwner(), receiver, use);
            return () -> use.escapes().set(true);
        }

        private void note(String owner, Value receiver, Use use) {
            usesByTarget
                    .computeIfAbsent(owner + "." + use.signature(), unused -> new ArrayList<>())
                    .add(use);
            if (receiver == Plain.BEAN && supertypes.contains(owner)) {
                usesOnBean.add(use);
            }
        }
    }
}
