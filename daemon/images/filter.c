// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "daemon/images/images.h"
#include "lib/base/macros.h"

static bool is_listed(const char *list, const char *path, const char *comm)
{
	while (*list) {
		size_t length = strcspn(list, ",");
		const char *base = list + length;
		size_t comm_length;

		while (base > list && base[-1] != '/')
			base--;
		comm_length = TP_MIN((size_t)(list + length - base),
				     TICKPROF_COMM_SIZE - 1);
		if ((!strncmp(list, path, length) && !path[length]) ||
		    (comm && !strncmp(base, comm, comm_length) &&
		     !comm[comm_length]))
			return true;
		list += length + (list[length] == ',');
	}
	return false;
}

static bool is_image_listed(const char *list, struct images *images,
			    uint32_t id)
{
	struct tp_image image;

	return !images_get(images, id, &image) && image.name &&
	       is_listed(list, image.name, NULL);
}

/* An unknown program shows as its task's name, or at the stack's outer end. */
static bool seems_listed(const char *list, struct images *images,
			 const struct tp_sample *sample)
{
	if (is_listed(list, "?", sample->comm))
		return true;
	return sample->nr_frames &&
	       sample->stack_end == TICKPROF_END_COMPLETE &&
	       is_image_listed(
		       list, images,
		       tp_frame_image(sample->frames[sample->nr_frames - 1]));
}

bool filter_passes(const char *list, struct images *images,
		   const struct tp_sample *sample)
{
	if (sample->nr_frames &&
	    is_image_listed(list, images, tp_frame_image(sample->frames[0])))
		return true;
	return sample->application ?
		       is_image_listed(list, images, sample->application) :
		       seems_listed(list, images, sample);
}
