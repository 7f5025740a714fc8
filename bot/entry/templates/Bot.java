package {{ package }};

/** The one class that a tournament takes. Names are in full, because the user chooses this one. */
public final class {{ name }} extends {{ support }}.ProxyAI {
    public {{ name }}(rts.units.UnitTypeTable table) {
        super(table);
    }

    private {{ name }}({{ name }} original) {
        super(original);
    }

    @java.lang.Override
    public ai.core.AI clone() {
        return new {{ name }}(this);
    }
}
