# shellcheck shell=bash
# Engine and provider together. Each case runs once, in the engine's turn.

# Creating 200 keys takes long, so this case serves both front ends.
case_two_hundred_keys() { # engine first slow costly
    local frontend number
    manage key create many-1 --type p256
    (($(manage key list --json | grep -o '"name"' | wc -l) == 1))
    for frontend in engine provider; do
        KEY_COUNT=1 "$SUITE/evp-$frontend" load.many_keys >"$frontend-one.log"
    done
    for number in {2..200}; do
        manage key create "many-$number" --type p256 >/dev/null
    done
    (($(manage key list --json | grep -o '"many-' | wc -l) == 200))
    for frontend in engine provider; do
        KEY_COUNT=200 "$SUITE/evp-$frontend" load.many_keys >"$frontend-many.log"
        cmp "$frontend"-{one,many}.log
    done
}

case_one_key_signs_under_both() { # engine quick
    manage key create shared-key --type p256
    manage key public shared-key >key.pub
    in_tee PRIVATE_CALLS "$OPENSSL_1_1" dgst "${KEYFORM[@]}" -sha256 -sign teasel:shared-key -out old "$DATA"
    in_tee PRIVATE_CALLS "$OPENSSL_3" dgst -provider teasel -provider default -sha256 \
        -sign teasel:shared-key -out new "$DATA"
    "$OPENSSL_3" dgst -sha256 -verify key.pub -signature old "$DATA"
    "$OPENSSL_1_1" dgst -sha256 -verify key.pub -signature new "$DATA"
}

case_the_provider_needs_no_more_calls() { # engine +rsa2048 +p256 +ed25519 +hmac
    "$SUITE/evp-engine" calls.per_operation >engine
    "$SUITE/evp-provider" calls.per_operation >provider
    paste engine provider | tee calls.log |
        awk '$1 != $3 || $4 < 1 || $4 > $2 { print "not so:", $0; bad = 1 } END { exit bad || !NR }'
}
