package dev.baton.spring;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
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
 * classes. It does not follow values, so a call on another object of the same class counts too.
 */
final class SelfCalls {
    private final LeaderOnlyMethods leaderOnly;
    private final Map<String, Class<?>> supertypes = new HashMap<>();
    /** By name and descriptor, so with the erased forms that a generic supertype calls. */
    private final Map<String, Method> bySignature = new HashMap<>();

    private final Set<String> read = new HashSet<>();

    private SelfCalls(LeaderOnlyMethods leaderOnly) {
        this.leaderOnly = leaderOnly;
    }

    static void refuse(Class<?> type, LeaderOnlyMethods leaderOnly) {
        Set<Class<?>> hierarchy = new LinkedHashSet<>();
        collect(type, hierarchy);
        SelfCalls search = new SelfCalls(leaderOnly);
        hierarchy.forEach(search::index);
        hierarchy.forEach(each -> search.read(each, Type.getInternalName(each)));
    }

    private static void collect(@Nullable Class<?> type, Set<Class<?>> hierarchy) {
        if (type != null && type != Object.class && hierarchy.add(type)) {
            collect(type.getSuperclass(), hierarchy);
            for (Class<?> contract : type.getInterfaces()) {
                collect(contract, hierarchy);
            }
        }
    }

    private void index(Class<?> type) {
        supertypes.put(Type.getInternalName(type), type);
        for (Method method : type.getDeclaredMethods()) {
            if (leaderOnly.electionOf(method) != null) {
                bySignature.putIfAbsent(method.getName() + Type.getMethodDescriptor(method), method);
            }
        }
    }

    private void read(Class<?> host, String className) {
        if (!read.add(className)) {
            return;
        }
        try (InputStream bytes = host.getResourceAsStream("/" + className + ".class")) {
            if (bytes == null) {
                throw new IOException("there is no class file");
            }
            new ClassReader(bytes).accept(new ClassSearch(host, className), ClassReader.SKIP_DEBUG);
        } catch (IOException e) {
            throw leaderOnly.refusal(className + " cannot be searched for calls to it: " + e.getMessage());
        }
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
                int access, String name, String descriptor, @Nullable String signature, String @Nullable [] thrown) {
            if ((access & Opcodes.ACC_BRIDGE) != 0) {
                return null;
            }
            Method caller = supertypes.containsKey(className) ? bySignature.get(name + descriptor) : null;
            return new MethodSearch(
                    host,
                    className.replace('/', '.') + "." + name,
                    caller == null ? null : leaderOnly.electionOf(caller));
        }
    }

    private final class MethodSearch extends MethodVisitor {
        private final Class<?> host;
        private final String caller;
        private final @Nullable String callersElection;

        MethodSearch(Class<?> host, String caller, @Nullable String callersElection) {
            super(SpringAsmInfo.ASM_VERSION);
            this.host = host;
            this.caller = caller;
            this.callersElection = callersElection;
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean onInterface) {
            Method called = bySignature.get(name + descriptor);
            Class<?> receiver = supertypes.get(owner);
            if (called == null || receiver == null) {
                return;
            }
            // A call on "this" names the host, so a job that is a Runnable may still run other Runnables.
            boolean onAnotherObject = opcode == Opcodes.INVOKEINTERFACE && !receiver.equals(host);
            if (!onAnotherObject && !Objects.equals(callersElection, leaderOnly.electionOf(called))) {
                refuse(called);
            }
        }

        /** A method reference can outlive the call that made it, so it is refused even in an annotated caller. */
        @Override
        public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
            for (Object argument : arguments) {
                if (argument instanceof Handle target && supertypes.containsKey(target.getOwner())) {
                    Method called = bySignature.get(target.getName() + target.getDesc());
                    if (called != null) {
                        refuse(called);
                    }
                }
            }
        }

        private void refuse(Method called) {
            throw leaderOnly.refusal(
                    called,
                    caller + " calls it from within the bean, which goes around the proxy."
                            + " Put the annotation on the caller instead, or move the method to another bean");
        }
    }
}
