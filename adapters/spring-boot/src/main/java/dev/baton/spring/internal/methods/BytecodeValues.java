package dev.baton.spring.internal.methods;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/**
 * Follows the values on one method's operand stack and in its variables, far enough to tell what each call is made on and
 * with. It reads the code once from top to bottom, so it misses a value that arrives only by a loop's jump back.
 */
abstract class BytecodeValues extends MethodVisitor implements Opcodes {
    sealed interface Value {}

    enum Plain implements Value {
        /** The bean's bare object. */
        BEAN,
        UNKNOWN
    }

    /** A parameter or what is read from it, such as {@code #p0.getId()}. */
    record Derived(String path) implements Value {}

    /** A lambda or a method reference. */
    record Lambda(Runnable escaped) implements Value {}

    private final Map<Integer, Value> variables = new HashMap<>();
    private final Map<Label, List<Value>> stackAtLabel = new HashMap<>();
    /** One entry for each slot, so a long or a double takes two. */
    private List<Value> stack = new ArrayList<>();

    private boolean fallsThrough = true;

    /** Takes what {@code this} is, or null in a static method. */
    BytecodeValues(@Nullable Value self, String descriptor) {
        super(SpringAsmInfo.ASM_VERSION);
        int slot = 0;
        if (self != null) {
            variables.put(slot++, self);
        }
        Type[] parameters = Type.getArgumentTypes(descriptor);
        for (int i = 0; i < parameters.length; slot += parameters[i++].getSize()) {
            variables.put(slot, new Derived("#p" + i));
        }
    }

    abstract void call(int opcode, String owner, String signature, Value receiver, List<Value> arguments);

    /** Returns what to do if the lambda turns out to be stored or returned. */
    abstract Runnable lambda(Handle target, Value receiver);

    void assign(int variable, Value value) {
        variables.put(variable, value);
    }

    static void escape(Value value) {
        if (value instanceof Lambda lambda) {
            lambda.escaped().run();
        }
    }

    private Value pop(int slots) {
        Value lowest = Plain.UNKNOWN;
        for (int i = 0; i < slots && !stack.isEmpty(); i++) {
            lowest = stack.remove(stack.size() - 1);
        }
        return lowest;
    }

    private void push(int slots, Value value) {
        stack.addAll(Collections.nCopies(slots, value));
    }

    private List<Value> popArguments(String descriptor) {
        Type[] types = Type.getArgumentTypes(descriptor);
        Value[] arguments = new Value[types.length];
        for (int i = types.length - 1; i >= 0; i--) {
            arguments[i] = pop(types[i].getSize());
        }
        return List.of(arguments);
    }

    private static Value read(Value from, String member) {
        return from instanceof Derived derived ? new Derived(derived.path() + "." + member) : Plain.UNKNOWN;
    }

    @Override
    public void visitInsn(int opcode) {
        if (opcode >= DUP && opcode <= DUP2_X2) {
            int copied = 1 + (opcode - DUP) / 3;
            int depth = copied + (opcode - DUP) % 3;
            if (stack.size() >= depth) {
                stack.addAll(stack.size() - depth, List.copyOf(stack.subList(stack.size() - copied, stack.size())));
            }
        } else if (opcode == SWAP) {
            stack.addAll(List.of(pop(1), pop(1)));
        } else if ((opcode >= IRETURN && opcode <= RETURN) || opcode == ATHROW) {
            escape(pop(1));
            fallsThrough = false;
        } else {
            int effect = stackEffect(opcode);
            pop(effect / 10);
            push(effect % 10, Plain.UNKNOWN);
        }
    }

    /** For an instruction without operands: the slots that it takes as the tens, and those that it leaves as the ones. */
    private static int stackEffect(int opcode) {
        return switch (opcode) {
            case NOP -> 0;
            case LCONST_0, LCONST_1, DCONST_0, DCONST_1 -> 2;
            case POP, MONITORENTER, MONITOREXIT -> 10;
            case INEG, FNEG, I2F, F2I, I2B, I2C, I2S, ARRAYLENGTH -> 11;
            case I2L, I2D, F2L, F2D -> 12;
            case POP2 -> 20;
            case LALOAD, DALOAD, LNEG, DNEG, L2D, D2L -> 22;
            case IASTORE, FASTORE, AASTORE, BASTORE, CASTORE, SASTORE -> 30;
            case LSHL, LSHR, LUSHR -> 32;
            case LASTORE, DASTORE -> 40;
            case LCMP, DCMPL, DCMPG -> 41;
            case LADD, LSUB, LMUL, LDIV, LREM, LAND, LOR, LXOR, DADD, DSUB, DMUL, DDIV, DREM -> 42;
            default -> opcode <= FCONST_2 ? 1 : 21;
        };
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        pop(opcode == NEWARRAY ? 1 : 0);
        push(1, Plain.UNKNOWN);
    }

    @Override
    public void visitVarInsn(int opcode, int variable) {
        int slots = opcode == LLOAD || opcode == DLOAD || opcode == LSTORE || opcode == DSTORE ? 2 : 1;
        if (opcode <= ALOAD) {
            push(slots, variables.getOrDefault(variable, Plain.UNKNOWN));
        } else {
            assign(variable, pop(slots));
        }
    }

    @Override
    public void visitIincInsn(int variable, int increment) {
        assign(variable, Plain.UNKNOWN);
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
        if (opcode != CHECKCAST) {
            pop(opcode == NEW ? 0 : 1);
            push(1, Plain.UNKNOWN);
        }
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
        int slots = Type.getType(descriptor).getSize();
        if (opcode == PUTFIELD || opcode == PUTSTATIC) {
            escape(pop(slots));
            pop(opcode == PUTFIELD ? 1 : 0);
        } else {
            Value from = pop(opcode == GETFIELD ? 1 : 0);
            // That is the compiler's name for an inner object's outer one.
            push(slots, name.startsWith("this$") ? Plain.BEAN : read(from, name));
        }
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean onInterface) {
        List<Value> arguments = popArguments(descriptor);
        Value receiver = pop(opcode == INVOKESTATIC ? 0 : 1);
        call(opcode, owner, name + descriptor, receiver, arguments);
        push(
                Type.getReturnType(descriptor).getSize(),
                arguments.isEmpty() ? read(receiver, name + "()") : Plain.UNKNOWN);
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... constants) {
        List<Value> captured = popArguments(descriptor);
        Value made = Plain.UNKNOWN;
        if (bootstrap.getOwner().endsWith("LambdaMetafactory") && constants[1] instanceof Handle target) {
            made = new Lambda(lambda(target, captured.isEmpty() ? Plain.UNKNOWN : captured.get(0)));
        }
        push(Type.getReturnType(descriptor).getSize(), made);
    }

    @Override
    public void visitLdcInsn(Object value) {
        push(value instanceof Long || value instanceof Double ? 2 : 1, Plain.UNKNOWN);
    }

    @Override
    public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
        pop(dimensions);
        push(1, Plain.UNKNOWN);
    }

    @Override
    public void visitJumpInsn(int opcode, Label label) {
        pop(opcode == GOTO ? 0 : opcode >= IF_ICMPEQ && opcode <= IF_ACMPNE ? 2 : 1);
        reach(label);
        fallsThrough = opcode != GOTO;
    }

    @Override
    public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... labels) {
        visitLookupSwitchInsn(otherwise, new int[0], labels);
    }

    @Override
    public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] labels) {
        pop(1);
        reach(otherwise);
        Arrays.stream(labels).forEach(this::reach);
        fallsThrough = false;
    }

    @Override
    public void visitTryCatchBlock(Label start, Label end, Label handler, @Nullable String type) {
        stackAtLabel.put(handler, List.of(Plain.UNKNOWN));
    }

    @Override
    public void visitLabel(Label label) {
        if (fallsThrough) {
            reach(label);
        }
        stack = new ArrayList<>(stackAtLabel.getOrDefault(label, List.of()));
        fallsThrough = true;
    }

    /** Where two paths meet, what may be the bean counts as the bean. */
    private void reach(Label label) {
        List<Value> merged = new ArrayList<>(stack);
        List<Value> earlier = stackAtLabel.getOrDefault(label, merged);
        for (int i = 0; i < Math.min(merged.size(), earlier.size()); i++) {
            if (!merged.get(i).equals(earlier.get(i))) {
                merged.set(i, merged.get(i) == Plain.BEAN || earlier.get(i) == Plain.BEAN ? Plain.BEAN : Plain.UNKNOWN);
            }
        }
        stackAtLabel.put(label, merged);
    }
}
