package dev.baton.registry.internal.model;

import dev.baton.registry.ServiceDescriptor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One service's instances by id, as an immutable AVL tree; null is the empty tree. A change copies only one branch, so
 * it costs next to the same in a service of any size, and the old route stays whole for listeners.
 */
public final class InstanceTree {
    private final @Nullable InstanceTree left;
    private final Instance instance;
    private final @Nullable InstanceTree right;
    private final int height;
    private final Instance describedLast;

    private InstanceTree(@Nullable InstanceTree left, Instance instance, @Nullable InstanceTree right) {
        this.left = left;
        this.instance = instance;
        this.right = right;
        this.height = 1 + Math.max(height(left), height(right));
        Instance last = left == null ? instance : later(left.describedLast, instance);
        this.describedLast = right == null ? last : later(last, right.describedLast);
    }

    /** The descriptor that was set last. Of several at one time, the one of the highest instance id. */
    public ServiceDescriptor descriptor() {
        return describedLast.descriptor();
    }

    public static @Nullable Instance get(@Nullable InstanceTree tree, String id) {
        if (tree == null) {
            return null;
        }
        int order = id.compareTo(tree.instance.id());
        return order == 0 ? tree.instance : get(order < 0 ? tree.left : tree.right, id);
    }

    /** A tree with the instance under this id, or with none there. */
    public static @Nullable InstanceTree with(@Nullable InstanceTree tree, String id, @Nullable Instance instance) {
        if (tree == null) {
            return instance == null ? null : new InstanceTree(null, instance, null);
        }
        int order = id.compareTo(tree.instance.id());
        if (order < 0) {
            return balanced(with(tree.left, id, instance), tree.instance, tree.right);
        }
        if (order > 0) {
            return balanced(tree.left, tree.instance, with(tree.right, id, instance));
        }
        if (instance != null) {
            return new InstanceTree(tree.left, instance, tree.right);
        }
        if (tree.right == null) {
            return tree.left;
        }
        Instance next = tree.right.first();
        return balanced(tree.left, next, with(tree.right, next.id(), null));
    }

    /** In the order of their ids. */
    public static void forEach(@Nullable InstanceTree tree, Consumer<Instance> action) {
        if (tree != null) {
            forEach(tree.left, action);
            action.accept(tree.instance);
            forEach(tree.right, action);
        }
    }

    private Instance first() {
        return left == null ? instance : left.first();
    }

    private static InstanceTree balanced(@Nullable InstanceTree left, Instance middle, @Nullable InstanceTree right) {
        if (left != null && left.height > height(right) + 1) {
            InstanceTree inner = left.right;
            return inner == null || inner.height <= height(left.left)
                    ? new InstanceTree(left.left, left.instance, new InstanceTree(inner, middle, right))
                    : new InstanceTree(
                            new InstanceTree(left.left, left.instance, inner.left),
                            inner.instance,
                            new InstanceTree(inner.right, middle, right));
        }
        if (right != null && right.height > height(left) + 1) {
            InstanceTree inner = right.left;
            return inner == null || inner.height <= height(right.right)
                    ? new InstanceTree(new InstanceTree(left, middle, inner), right.instance, right.right)
                    : new InstanceTree(
                            new InstanceTree(left, middle, inner.left),
                            inner.instance,
                            new InstanceTree(inner.right, right.instance, right.right));
        }
        return new InstanceTree(left, middle, right);
    }

    private static Instance later(Instance lower, Instance higher) {
        return lower.describedAt() > higher.describedAt() ? lower : higher;
    }

    public static int height(@Nullable InstanceTree tree) {
        return tree == null ? 0 : tree.height;
    }
}
