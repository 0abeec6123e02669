/*
 * Keeps the TAs that OP-TEE has verified lately, because each process loads
 * its own instances. Hashing a TA, checking its signature and reading its
 * version from storage cost several times what the rest of loading does.
 *
 * Linux is still asked for the file each time, and any change to it is
 * verified afresh. What runs is always a copy in secure memory that OP-TEE's
 * own store has verified.
 */

#include <kernel/mutex.h>
#include <kernel/refcount.h>
#include <kernel/thread.h>
#include <kernel/ts_store.h>
#include <kernel/user_access.h>
#include <mm/core_memprot.h>
#include <mm/file.h>
#include <mm/mobj.h>
#include <mm/phys_mem.h>
#include <optee_rpc_cmd.h>
#include <signed_hdr.h>
#include <stdlib.h>
#include <string.h>
#include <tee/uuid.h>
#include <util.h>

#include "replace.h"

#define KEPT_COUNT	8
#define KEPT_MAX_LEN	(512 * 1024)

/* A file as Linux gave it, in shared memory */
struct ta_file {
	struct mobj *mobj;
	const uint8_t *bytes;
	size_t len;
};

/*
 * @bytes is laid out as the file is. Its headers only serve to notice a
 * change. The ELF, from @elf_offset on, and @tag are the verified ones.
 */
struct ta_image {
	struct refcount users;
	TEE_UUID uuid;
	tee_mm_entry_t *memory;
	uint8_t *bytes;
	size_t len;
	size_t elf_offset;
	uint8_t tag[FILE_TAG_SIZE];
	unsigned int tag_len;
};

struct ts_store_handle {
	struct ta_image *image;
	size_t offset;
	/* Why there is no image */
	TEE_Result failure;
};

static const char keeping[] = "REE [to keep]";

/* At most one for each UUID, so that none outlasts a later version */
static struct ta_image *kept[KEPT_COUNT];
static struct mutex kept_lock = MUTEX_INITIALIZER;
/* Held while verifying, so that versions are kept in the order they pass */
static struct mutex verify_lock = MUTEX_INITIALIZER;
/* Loading another TA can revoke a subkey, so none that has one is kept */
static bool met_subkey;

REPLACES(shdr_load_pub_key);
TEE_Result __wrap_shdr_load_pub_key(const struct shdr *shdr, size_t offset,
				    const uint8_t *file, size_t len,
				    const uint8_t next_uuid[sizeof(TEE_UUID)],
				    uint32_t max_depth,
				    struct shdr_pub_key *key)
{
	met_subkey = true;
	return __real_shdr_load_pub_key(shdr, offset, file, len, next_uuid,
					max_depth, key);
}

static void release(struct ta_image *image)
{
	if (image && refcount_dec(&image->users)) {
		tee_mm_free(image->memory);
		free(image);
	}
}

static bool holds(size_t place, const TEE_UUID *uuid)
{
	return kept[place] && !memcmp(&kept[place]->uuid, uuid, sizeof(*uuid));
}

/* The place of @uuid, or else the last, which is empty or the least recent */
static size_t place_of(const TEE_UUID *uuid)
{
	size_t n = 0;

	while (n < KEPT_COUNT - 1 && !holds(n, uuid))
		n++;
	return n;
}

static void move_to_front(size_t place, struct ta_image *image)
{
	memmove(kept + 1, kept, place * sizeof(*kept));
	kept[0] = image;
}

/* It never stops early, or Linux could guess an encrypted TA word by word */
static bool matches(const struct ta_image *image, const struct ta_file *file)
{
	uint64_t difference = 0;
	size_t n = 0;

	if (image->len != file->len)
		return false;
	for (; file->len - n >= sizeof(difference); n += sizeof(difference)) {
		uint64_t ours, theirs;

		__builtin_memcpy(&ours, image->bytes + n, sizeof(ours));
		__builtin_memcpy(&theirs, file->bytes + n, sizeof(theirs));
		difference |= ours ^ theirs;
	}
	for (; n < file->len; n++)
		difference |= image->bytes[n] ^ file->bytes[n];
	return !difference;
}

static TEE_Result find(const TEE_UUID *uuid, const struct ta_file *file,
		       struct ta_image **found)
{
	struct ta_image *image = NULL;
	size_t place = 0;

	mutex_lock(&kept_lock);
	place = place_of(uuid);
	if (holds(place, uuid) && matches(kept[place], file)) {
		image = kept[place];
		refcount_inc(&image->users);
		move_to_front(place, image);
	}
	mutex_unlock(&kept_lock);
	*found = image;
	return image ? TEE_SUCCESS : TEE_ERROR_ITEM_NOT_FOUND;
}

/* Forgets the image of @uuid, if any, and keeps @image, if any */
static void replace(const TEE_UUID *uuid, struct ta_image *image)
{
	size_t place = 0;

	mutex_lock(&kept_lock);
	place = place_of(uuid);
	if (image) {
		release(kept[place]);
		refcount_inc(&image->users);
		move_to_front(place, image);
	} else if (holds(place, uuid)) {
		release(kept[place]);
		kept[place] = NULL;
	}
	mutex_unlock(&kept_lock);
}

/* Without a buffer, this only learns the length */
static TEE_Result request(const TEE_UUID *uuid, struct mobj *buffer,
			  size_t *len)
{
	struct thread_param params[2] = {
		THREAD_PARAM_VALUE(IN, 0, 0, 0),
		THREAD_PARAM_MEMREF(OUT, buffer, 0, *len),
	};
	TEE_Result res = TEE_SUCCESS;

	tee_uuid_to_octets((uint8_t *)&params[0].u.value, uuid);
	res = thread_rpc_cmd(OPTEE_RPC_CMD_LOAD_TA, ARRAY_SIZE(params), params);
	if (!buffer)
		*len = params[1].u.memref.size;
	return res;
}

/* The caller frees the file's memory, whatever the result */
static TEE_Result fetch(const TEE_UUID *uuid, struct ta_file *file)
{
	TEE_Result res = request(uuid, NULL, &file->len);

	if (res)
		return res;
	file->mobj = thread_rpc_alloc_payload(file->len);
	if (!file->mobj)
		return TEE_ERROR_OUT_OF_MEMORY;
	file->bytes = mobj_get_va(file->mobj, 0, file->len);
	if (!file->bytes)
		return TEE_ERROR_SHORT_BUFFER;
	return request(uuid, file->mobj, &file->len);
}

/* Reading the last byte is what checks the hash and the version */
static TEE_Result read_verified(const struct ts_store_ops *store,
				struct ts_store_handle *handle,
				const struct ta_file *file,
				struct ta_image *image)
{
	size_t elf_len = 0;
	TEE_Result res = store->get_size(handle, &elf_len);

	image->tag_len = sizeof(image->tag);
	if (!res)
		res = store->get_tag(handle, image->tag, &image->tag_len);
	if (res)
		return res;
	if (!elf_len || elf_len > file->len)
		return TEE_ERROR_SECURITY;

	image->memory = phys_mem_ta_alloc(file->len);
	if (image->memory)
		image->bytes = phys_to_virt(tee_mm_get_smem(image->memory),
					    MEM_AREA_SEC_RAM_OVERALL,
					    file->len);
	if (!image->bytes)
		return TEE_ERROR_OUT_OF_MEMORY;
	image->len = file->len;
	image->elf_offset = file->len - elf_len;
	memcpy(image->bytes, file->bytes, image->elf_offset);
	return store->read(handle, image->bytes + image->elf_offset, NULL,
			   elf_len);
}

/* OP-TEE's own store of the TAs in Linux's file system follows ours */
static const struct ts_store_ops *next_store(void)
{
	const struct ts_store_ops *store = NULL;

	SCATTERED_ARRAY_FOREACH(store, ta_stores, struct ts_store_ops)
		if (store->description == keeping)
			break;
	return store + 1;
}

static TEE_Result verify(const TEE_UUID *uuid, const struct ta_file *file,
			 struct ta_image **verified)
{
	const struct ts_store_ops *store = next_store();
	struct ta_image *image = calloc(1, sizeof(*image));
	struct ts_store_handle *handle = NULL;
	TEE_Result res = TEE_SUCCESS;

	if (!image)
		return TEE_ERROR_OUT_OF_MEMORY;
	refcount_set(&image->users, 1);
	image->uuid = *uuid;

	mutex_lock(&verify_lock);
	replace(uuid, NULL);
	met_subkey = false;
	res = store->open(uuid, &handle);
	if (!res) {
		res = read_verified(store, handle, file, image);
		store->close(handle);
	}
	/* An encrypted TA differs from its file, and would never be found */
	if (!res && !met_subkey && image->len <= KEPT_MAX_LEN &&
	    matches(image, file))
		replace(uuid, image);
	mutex_unlock(&verify_lock);

	if (res)
		release(image);
	else
		*verified = image;
	return res;
}

typedef TEE_Result image_source(const TEE_UUID *uuid,
				const struct ta_file *file,
				struct ta_image **image);

static TEE_Result open_from(image_source *source, const TEE_UUID *uuid,
			    struct ts_store_handle **opened)
{
	struct ts_store_handle *handle = calloc(1, sizeof(*handle));
	struct ta_file file = { };
	TEE_Result res = handle ? fetch(uuid, &file) : TEE_ERROR_OUT_OF_MEMORY;

	if (!res)
		res = source(uuid, &file, &handle->image);
	if (file.mobj)
		thread_rpc_free_payload(file.mobj);
	if (res)
		free(handle);
	else
		*opened = handle;
	return res;
}

/* Any failure is left for the later stores to meet and to report */
static TEE_Result open_kept(const TEE_UUID *uuid,
			    struct ts_store_handle **opened)
{
	bool is_kept = false;

	mutex_lock(&kept_lock);
	is_kept = holds(place_of(uuid), uuid);
	mutex_unlock(&kept_lock);
	if (!is_kept || open_from(find, uuid, opened))
		return TEE_ERROR_ITEM_NOT_FOUND;
	return TEE_SUCCESS;
}

/*
 * A failure here is reported by the next call. Otherwise the loader would go on
 * to OP-TEE's own store, where a later version could pass a kept one unnoticed.
 */
static TEE_Result open_new(const TEE_UUID *uuid,
			   struct ts_store_handle **opened)
{
	TEE_Result res = open_from(verify, uuid, opened);

	if (!res)
		return TEE_SUCCESS;
	*opened = calloc(1, sizeof(**opened));
	if (!*opened)
		return TEE_ERROR_OUT_OF_MEMORY;
	(*opened)->failure = res;
	return TEE_SUCCESS;
}

static TEE_Result get_size(const struct ts_store_handle *handle, size_t *size)
{
	if (handle->failure)
		return handle->failure;
	*size = handle->image->len - handle->image->elf_offset;
	return TEE_SUCCESS;
}

static TEE_Result get_tag(const struct ts_store_handle *handle, uint8_t *tag,
			  unsigned int *len)
{
	unsigned int room = *len;

	if (handle->failure)
		return handle->failure;
	*len = handle->image->tag_len;
	if (!tag || room < *len)
		return TEE_ERROR_SHORT_BUFFER;
	memcpy(tag, handle->image->tag, *len);
	return TEE_SUCCESS;
}

static TEE_Result read_ta(struct ts_store_handle *handle, void *to_core,
			  void *to_user, size_t len)
{
	const struct ta_image *image = handle->image;
	size_t start = image->elf_offset + handle->offset;

	if (len > image->len - start)
		return TEE_ERROR_BAD_PARAMETERS;
	handle->offset += len;
	if (to_core)
		memcpy(to_core, image->bytes + start, len);
	if (to_user)
		return copy_to_user(to_user, image->bytes + start, len);
	return TEE_SUCCESS;
}

static void close_ta(struct ts_store_handle *handle)
{
	if (handle)
		release(handle->image);
	free(handle);
}

/* Before the store of TAs in secure storage, which reads RPMB to find none */
REGISTER_TA_STORE(3) = {
	.description = "REE [kept]",
	.open = open_kept,
	.get_size = get_size,
	.get_tag = get_tag,
	.read = read_ta,
	.close = close_ta,
};

REGISTER_TA_STORE(8) = {
	.description = keeping,
	.open = open_new,
	.get_size = get_size,
	.get_tag = get_tag,
	.read = read_ta,
	.close = close_ta,
};
