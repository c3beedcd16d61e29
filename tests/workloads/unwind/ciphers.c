// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * usage: ciphers openssl|gcrypt NAME...
 * Runs each of a library's digests or ciphers twice, on little data. OpenSSL's
 * "power" is the arithmetic of RSA. The second round has a function to itself,
 * and none of the library's setting up. It needs no headers of those libraries.
 */
#include <string.h>

#include "tests/workloads/stack_common.h"

#define GCRYPT_CTR 6

const void *EVP_get_digestbyname(const char *name);
const void *EVP_get_cipherbyname(const char *name);
void *EVP_MD_CTX_new(void);
int EVP_DigestInit(void *state, const void *kind);
int EVP_DigestUpdate(void *state, const void *data, size_t size);
void *EVP_CIPHER_CTX_new(void);
int EVP_EncryptInit(void *state, const void *kind, const void *key,
		    const void *iv);
int EVP_EncryptUpdate(void *state, void *out, int *length, const void *in,
		      int size);
void *BN_CTX_new(void);
void *BN_bin2bn(const void *bytes, int size, void *number);
int BN_mod_exp(void *result, const void *base, const void *power,
	       const void *modulus, void *context);

const char *gcry_check_version(const char *least);
int gcry_md_map_name(const char *name);
int gcry_md_open(void **state, int kind, unsigned int flags);
void gcry_md_write(void *state, const void *data, size_t size);
int gcry_cipher_map_name(const char *name);
size_t gcry_cipher_get_algo_keylen(int kind);
int gcry_cipher_open(void **state, int kind, int mode, unsigned int flags);
int gcry_cipher_setkey(void *state, const void *key, size_t size);
int gcry_cipher_encrypt(void *state, void *out, size_t room, const void *in,
			size_t size);

struct job {
	void (*run)(void *state);
	void *state;
};

static unsigned char data[576], out[sizeof(data) + 64];

static void openssl_digest(void *state)
{
	EVP_DigestUpdate(state, data, sizeof(data));
}

static void openssl_cipher(void *state)
{
	int length;

	EVP_EncryptUpdate(state, out, &length, data, sizeof(data));
}

/* Numbers of these two sizes have a routine each. */
static void openssl_power(void *state)
{
	for (int size = 24; size <= 32; size += 8)
		BN_mod_exp(BN_bin2bn(data, 1, NULL),
			   BN_bin2bn(data, size - 1, NULL),
			   BN_bin2bn(data + 3, 1, NULL),
			   BN_bin2bn(data, size, NULL), state);
}

static void gcrypt_digest(void *state)
{
	gcry_md_write(state, data, sizeof(data));
}

static void gcrypt_cipher(void *state)
{
	gcry_cipher_encrypt(state, out, sizeof(out), data, sizeof(data));
}

static struct job openssl_job(const char *name)
{
	struct job job = { openssl_digest, EVP_MD_CTX_new() };
	const void *kind = EVP_get_digestbyname(name);

	if (!strcmp(name, "power"))
		return (struct job){ openssl_power, BN_CTX_new() };
	if (kind && EVP_DigestInit(job.state, kind))
		return job;
	job = (struct job){ openssl_cipher, EVP_CIPHER_CTX_new() };
	if (!EVP_EncryptInit(job.state, EVP_get_cipherbyname(name), data, data))
		die(name);
	return job;
}

static struct job gcrypt_job(const char *name)
{
	struct job job = { gcrypt_digest, NULL };
	int kind;

	gcry_check_version(NULL);
	kind = gcry_md_map_name(name);
	if (kind && !gcry_md_open(&job.state, kind, 0))
		return job;
	kind = gcry_cipher_map_name(name);
	job.run = gcrypt_cipher;
	if (gcry_cipher_open(&job.state, kind, GCRYPT_CTR, 0) ||
	    gcry_cipher_setkey(job.state, data,
			       gcry_cipher_get_algo_keylen(kind)))
		die(name);
	return job;
}

static FRAME void second_round(const struct job *jobs, int count)
{
	for (int i = 0; i < count; i++)
		jobs[i].run(jobs[i].state);
}

int main(int argc, char **argv)
{
	static struct job jobs[32];
	int count = argc - 2;

	if (count < 1 || count > 32)
		return 2;
	for (size_t i = 0; i < sizeof(data); i++)
		data[i] = (unsigned char)(2 * i + 3);
	for (int i = 0; i < count; i++) {
		jobs[i] = strcmp(argv[1], "gcrypt") ? openssl_job(argv[i + 2]) :
						      gcrypt_job(argv[i + 2]);
		jobs[i].run(jobs[i].state);
	}
	second_round(jobs, count);
	return 0;
}
