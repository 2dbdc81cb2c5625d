/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Loads libfabric, registers three pages with EFA, and unloads libfabric, as MPI components do. It
 * does so twice.
 */

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include <rdma/fi_domain.h>

#define LIBFABRIC "libfabric.so.1"
#define require(condition) ((condition) ? (void)0 : abort())
#define from(library, function) ((__typeof__(&(function)))dlsym(library, #function))

static void use(void *library)
{
	static _Alignas(4096) char buffer[3 * 4096];
	struct fi_info *hints = from(library, fi_dupinfo)(NULL), *info;
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_mr *mr;

	hints->fabric_attr->prov_name = strdup("efa");
	hints->ep_attr->type = FI_EP_RDM;
	hints->domain_attr->mr_mode =
		FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	require(!from(library, fi_getinfo)(FI_VERSION(1, 17), NULL, NULL, 0, hints, &info));
	require(!from(library, fi_fabric)(info->fabric_attr, &fabric, NULL));
	require(!fi_domain(fabric, info, &domain, NULL));
	require(!fi_mr_reg(domain, buffer, sizeof(buffer), FI_SEND, 0, 0, 0, &mr, NULL));
	require(!fi_close(&mr->fid) && !fi_close(&domain->fid) && !fi_close(&fabric->fid));
	from(library, fi_freeinfo)(info);
	from(library, fi_freeinfo)(hints);
}

int main(void)
{
	for (int i = 0; i < 2; i++) {
		void *library = dlopen(LIBFABRIC, RTLD_NOW);

		require(library);
		use(library);
		dlclose(library);
	}
	return 0;
}
